/* Tries suggested rules on the graphs that they came from, with the real matchers and guards. */
#ifndef GEN_TOOLS_SUGGEST_PROOF_H
#define GEN_TOOLS_SUGGEST_PROOF_H

#include "gen/generate.h"
#include "gen/tools/suggest/sample.h"

/* What a rule did among the nodes that were unfused. */
typedef struct {
    size_t fires, graphs, commands;
    double bytes;
} Yield;

/* By commands, and then by bytes. */
bool yields_more(const Yield *a, const Yield *b);

/* Returns one for each of the rules. Only the `most` best have fires, and only if they also fire
 * when the rules that were in force are not. Returns NULL after reporting a fault. */
const Yield *try_rules(Diagnostics *diagnostics, const Generated *generated,
                       const SampleList *samples, size_t most);

#endif
