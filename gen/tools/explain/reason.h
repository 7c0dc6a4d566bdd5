/* Why a guard refused a match, or a matcher gave up on one, in words. */
#ifndef GEN_TOOLS_EXPLAIN_REASON_H
#define GEN_TOOLS_EXPLAIN_REASON_H

#include "gen/generate.h"
#include "gen/tools/plan/outcomes.h"

/* The texts hold the graph's own names, so print them as text. */
typedef struct {
    Span span;          /* the part of the rule that it concerns */
    const char *text;   /* what is so in the graph, with the witness */
    const char *advice; /* what would mend it, or NULL if nothing in the rule can */
    const char *kind;   /* the same for the same trouble in another layer */
} Reason;

/* `event` is a refusal, or a miss of traced matchers. `generated` is what the rules were compiled
 * from, and `outcomes` has seen all the fires. */
Reason find_reason(const Generated *generated, const Outcomes *outcomes, const solder_event *event);

#endif
