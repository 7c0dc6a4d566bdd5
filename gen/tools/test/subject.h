/* One rule in one test: its variations as plans, and how they run. */
#ifndef GEN_TOOLS_TEST_SUBJECT_H
#define GEN_TOOLS_TEST_SUBJECT_H

#include "gen/examples/example.h"
#include "gen/tools/exec/ggml.h"
#include "gen/tools/exec/launch.h"
#include "gen/tools/test/novelty.h"
#include "gen/tools/test/variation.h"

typedef enum { EFFORT_WRITTEN, EFFORT_USUAL, EFFORT_THOROUGH } Effort;

/* It lasts for all the tests of one rule set on one ggml. */
typedef struct {
    const Program *program;
    const solder_rules *rules;
    KernelSet *kernels;
    const Ggml *ggml;
    Effort effort;
    uint64_t seed;
    const Device *device;
    bool has_user_kernels;
    Tried tried;
} Bench;

typedef struct {
    Arena *arena;
    Bench *bench;
    const Example *example;
    const char *rule;
    const Rule *checked;
    solder_planner *planner; /* has the rules of the test's own file */
    bool is_hand_written;
    bool is_scrutinized; /* it gets the trials that are too many for every run of the library */
} Subject;

Subject subject_open(Arena *arena, Bench *bench, const Example *example, const char *rule);
void subject_close(const Subject *subject);

typedef struct {
    Variation variation;
    solder_graph *graph; /* NULL if another trial owns it and the plan */
    solder_plan *plan;   /* with its memory assigned */
    int64_t bytes;       /* of its storages */
    const ExecLeaf *leaves;
    const int32_t *leaf_ids; /* the storages of the test's leaves */
} Trial;
typedef LIST(Trial) TrialList;

/* Whether there are no large trials. */
bool bench_stays_small(const Bench *bench);

/* The variation's graph, in `arena`; or NULL if it has none. */
const TestGraph *subject_graph(const Subject *subject, Arena *arena, const Variation *variation);

/* Whether it has one. */
bool steps_fit(const Subject *subject, const Variation *variation);

/* Its plan is NULL unless the rule fires, on a graph that this ggml reads as it is meant and that
 * is not far larger than the test's. */
Trial plan_trial(const Subject *subject, const Variation *variation);
void destroy_trial(const Trial *trial);
void destroy_trials(TrialList *trials);

/* One more than the bytes of the variation's graph if it has a plan, and otherwise 0. */
int64_t bytes_if_fires(const Subject *subject, const Variation *variation);

/* The first command of the subject's rule, or NULL. */
const solder_command *first_command(const Subject *subject, const solder_plan *plan);

/* Returns a report for each, up to the first that shows a fault. */
const ExecReport *run_trials(const Subject *subject, const Trial *trials, size_t count);

/* The sizes above 1 that the leaves have before the variation changes them, outermost first. */
typedef LIST(int64_t) SizeList;
SizeList sizes_of_leaves(const Subject *subject, const Variation *variation);

#endif
