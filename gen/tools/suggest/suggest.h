/* Writes rules that would leave graphs with fewer commands. */
#ifndef GEN_TOOLS_SUGGEST_SUGGEST_H
#define GEN_TOOLS_SUGGEST_SUGGEST_H

#include "gen/check/rule.h"
#include "gen/tools/suggest/sample.h"

typedef LIST(const solder_rule *) RuleList;

/* What the samples were planned with. */
typedef struct {
    const Program *program; /* for its op table, and the names that are taken */
    const solder_dialect *dialect;
    RuleList enabled;
} RulesInForce;

/* Returns a formatted rule file with up to `most` rules, best first; or NULL after reporting a
 * fault. */
const char *suggest_rules(Diagnostics *diagnostics, const RulesInForce *in_force,
                          const SampleList *samples, size_t most);

/* The same, with one rule, for the groups of these compute nodes of the only sample. */
const char *suggest_rule_for(Diagnostics *diagnostics, const RulesInForce *in_force,
                             const SampleList *samples, NodeSet nodes);

#endif
