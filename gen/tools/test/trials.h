/* The graphs on which a rule's kernels are compared with ggml: those of a test's variations in
 * which it still fires. */
#ifndef GEN_TOOLS_TEST_TRIALS_H
#define GEN_TOOLS_TEST_TRIALS_H

#include "gen/examples/example.h"
#include "gen/tools/exec/kernels.h"

typedef struct {
    const char *name; /* "with 5 for 64" */
    solder_graph *graph;
    solder_plan *plan; /* with its memory assigned */
} Trial;
typedef LIST(Trial) TrialList;

/* Zero it, and set the first four. It lasts for all the tests of one rule set. */
typedef struct {
    Arena *arena;
    const Program *program;
    const solder_rules *rules;
    KernelSet *kernels;
    bool written_only;
    LIST(uint64_t) tried; /* digests of a kernel's binding with a type and a layout */
} TrialMaker;

/* Plans with the rules of the test's own file that have kernels. Empty if `rule` never fires. */
TrialList make_trials(TrialMaker *maker, const Example *example, const char *rule);
void destroy_trials(TrialList *trials);

#endif
