/* One graph that reached a GPU's backend, with all that is derived from its plan. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_SPLIT_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_SPLIT_H

#include "gen/tools/run/plugin/gpu/driver.h"
#include "gen/tools/run/plugin/moves.h"

/* The backend, as a way to run some nodes. */
typedef struct {
    const GgmlAbi *abi;
    ggml_backend_t backend;
    BackendCompute *compute;
    struct ggml_cgraph *graph; /* that is being computed now */
    struct ggml_tensor marker; /* see solder_hand_over() */
} HandOver;

/* A counter of the report, and what each run adds to it. */
typedef struct {
    atomic_ullong *counter;
    uint32_t amount;
} Tally;

typedef struct Split {
    Script script; /* first, so that a pointer to it leads back here */
    Pool pool;
    struct Split *next;
    GraphOutcome outcome;
    HandOver *ggml;
    Moves moves;
    struct ggml_tensor **nodes; /* room for one step's */
    VECTOR(Tally) tallies;
    bool is_prepared;

    Recording *recording; /* or NULL */
    uint64_t kind;        /* equal for a split and the one that follows it as the cache grows */
    uint64_t runs;        /* since it was recorded */
    uint64_t last_run;    /* by its backend's count */
} Split;

/* Chains and relocates the plan, unless that was done before, and sets `outcome`. Returns NULL if
 * memory runs out. */
Split *solder_split_create(solder_plan *plan, const SharedState *shared, HandOver *ggml);

/* Its recording is the caller's to discard. */
void solder_split_destroy(Split *split);

/* Gives every binding its address, and lists the tallies. */
solder_status solder_split_bind(Split *split, char *arena, const LoadedRules *loaded, size_t gpu,
                                solder_error *error);

/* Has the providers prepare each fused command, unless they have; and lets them go again. */
solder_status solder_split_prepare(Split *split, const solder_provider *providers,
                                   solder_error *error);
void solder_split_release_kernels(Split *split);

/* Has ggml queue `count` nodes that follow `nodes[0]`, which is overwritten. */
enum ggml_status solder_hand_over(HandOver *ggml, struct ggml_tensor **nodes, int count);

/* Prints each step, and how it was joined to the one before. */
void solder_split_print(const Split *split, const RecordingFacts *facts, FILE *stream);

#endif
