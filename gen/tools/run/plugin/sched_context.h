/* Where graphs are fused: one context for each of the program's schedulers, and one for each thread
 * that computes graphs without. Like a scheduler, a context serves one thread at a time. */
#ifndef GEN_TOOLS_RUN_PLUGIN_SCHED_CONTEXT_H
#define GEN_TOOLS_RUN_PLUGIN_SCHED_CONTEXT_H

#include "gen/tools/run/plugin/arrangement.h"
#include "gen/tools/run/plugin/loaded_rules.h"

typedef struct SchedContext {
    struct SchedContext *next;
    const LoadedRules *loaded;
    solder_ggml *placed; /* plans what reaches the CPU */
    uint64_t new_graphs; /* that have come since a plan last served its second run */
    bool is_running; /* a plan of `placed`, in which a custom op may compute graphs of its own */

    ggml_backend_sched_t scheduler; /* NULL for a thread's context, which has none of the rest */
    solder_ggml *unplaced;          /* plans the arrangement */
    size_t capacity;                /* the tensors that the program made the scheduler for */
    bool has_reserved;              /* so all its graphs must get the same pins */
    bool watched;                   /* by an eval callback, which may look at any tensor */
    Arrangement arrangement;

    /* The arrangement's nodes. Other threads read these, under the lock on the list. */
    uintptr_t first_node, end_node;
} SchedContext;

/* Returns NULL after reporting why. */
SchedContext *solder_context_open(const LoadedRules *loaded, ggml_backend_sched_t scheduler);
void solder_context_close(SchedContext *context);

/* Both return NULL if there is none. */
SchedContext *solder_context_of_scheduler(ggml_backend_sched_t scheduler);
SchedContext *solder_context_of_slice(struct ggml_cgraph *slice);

/* A program that never repeats a small graph is left to ggml. One in so many is still planned, in
 * case it has begun to. */
bool solder_context_would_skip(const SchedContext *context, struct ggml_cgraph *graph);

/* Returns the graph to allocate, which lasts until the next call. */
struct ggml_cgraph *solder_context_arrange(SchedContext *context, struct ggml_cgraph *graph);

/* False for a graph that may be a slice of another without saying what the rest reads. */
bool solder_context_knows_readers(const SchedContext *context, struct ggml_cgraph *graph);

#endif
