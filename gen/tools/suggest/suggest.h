/* Finds what recurs unfused in graphs, and writes rules for it: mine, choose, draft, try. */
#ifndef GEN_TOOLS_SUGGEST_SUGGEST_H
#define GEN_TOOLS_SUGGEST_SUGGEST_H

#include "gen/check/rule.h"
#include "gen/tools/suggest/sample.h"

/* Returns a formatted rule file with up to `most` rules, best first, whose names `in_force` does
 * not use; or NULL after reporting a fault. */
const char *suggest_rules(Diagnostics *diagnostics, const Program *in_force,
                          const SampleList *samples, size_t most);

#endif
