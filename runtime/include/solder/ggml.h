/* Fusion for a ggml backend. Link libsolder-ggml, libsolder and ggml-base. */
#ifndef SOLDER_GGML_H
#define SOLDER_GGML_H

#include <solder/planner.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ggml_cgraph;
struct ggml_context;
struct ggml_tensor;

/* What solder_ggml_reorder() makes of the order of the nodes. */
typedef enum solder_ggml_order {
    SOLDER_GGML_GROUPED,    /* each group's together, and otherwise near to the graph's */
    SOLDER_GGML_CONCURRENT, /* and independent commands side by side, for the fewest barriers */
    SOLDER_GGML_UNCHANGED   /* it only lists lifetimes, which may then be longer */
} solder_ggml_order;

/* Zero it, set `size`, and fill in what applies. */
typedef struct solder_ggml_options {
    size_t size; /* sizeof(solder_ggml_options) */
    const solder_allocator *allocator;
    void *host; /* handed to the functions below, and to the rules' extern conditions */

    /* How often a node is an operand in the whole graph of which `graph` may be a slice:
     * ggml_node_get_use_count(). Without it, nothing is fused in a slice. A negative count means
     * that the host does not know, and no rule then covers the node. */
    int32_t (*use_count)(void *host, const struct ggml_cgraph *graph, int node);

    /* The graph's `uid`, or 0 if it has none. Graphs with the same uid are not compared. */
    uint64_t (*uid)(void *host, const struct ggml_cgraph *graph);

    /* Whether no rule may cover a node, which then reaches the host as it is. */
    bool (*reserved)(void *host, const struct ggml_tensor *node);

    /* Frees what the host put in solder_ggml_attachment(). */
    void (*detach)(void *host, void *attachment);

#ifndef SOLDER_WITHOUT_OBSERVERS
    /* Told of every match whenever a graph is planned afresh; its observer is `host`. */
    void (*observe)(void *host, const solder_event *event);
#endif

    bool limited; /* stop after accepting `limit` groups in each graph */
    size_t limit;

#ifndef SOLDER_WITHOUT_PROVIDERS
    const solder_provider *provider; /* as in solder_plan_options; it must outlast the fusion */
#endif

    solder_ggml_order order;
} solder_ggml_options;

/* Rules, their switches and a cache of plans. One thread may use it at a time. */
typedef struct solder_ggml solder_ggml;

/* `options` may be NULL. Fails with SOLDER_MISMATCH if the ggml in this process is older than 0.9,
 * or lays out its tensors otherwise than the one that this library was compiled against. */
solder_status solder_ggml_create(const solder_rules *rules, const solder_ggml_options *options,
                                 solder_ggml **fusion, solder_error *error);
void solder_ggml_destroy(solder_ggml *fusion);

/* Switches a rule, or with NULL all of them, and forgets all plans. Returns false if no rule has
 * that name. */
bool solder_ggml_enable(solder_ggml *fusion, const char *rule, bool enabled);

/* How many groups of a rule, or with NULL of all, there have been in the plans that
 * solder_ggml_plan() has returned. Each call counts, cached or not. */
uint64_t solder_ggml_fired(const solder_ggml *fusion, const char *rule);

/* Forgets all plans. Call it when `reserved`, a provider or an extern condition would now answer
 * otherwise for the same graph. */
void solder_ggml_forget(solder_ggml *fusion);

/* Why the last call that took a graph failed or fell back; its status is SOLDER_OK if it did not.
 */
const solder_error *solder_ggml_error(const solder_ggml *fusion);

/* ---- Before allocation ---- */

/* Puts the nodes in the options' order, and lists groups and lifetimes. All three depend only on
 * ops, types, links and `reserved`, so they are the same for every batch. On failure the graph is
 * as it was. */
solder_status solder_ggml_reorder(solder_ggml *fusion, struct ggml_cgraph *graph);

/* Nodes that a rule may fuse, if sizes and addresses turn out to allow it. */
typedef struct solder_ggml_group {
    const char *rule;
    int first, last; /* places in the graph. If it was reordered, only views lie among them */
} solder_ggml_group;

/* Those of the last reordered graph, in its order. They last until the next call that takes
 * `fusion` other than as const. */
const solder_ggml_group *solder_ggml_groups(const solder_ggml *fusion, size_t *count);

/* No other tensor may take the bytes of `tensor` until the node `until` has run. */
typedef struct solder_ggml_keep {
    struct ggml_tensor *tensor; /* never a view */
    struct ggml_tensor *until;
} solder_ggml_keep;

/* What the last reordered graph needs of its allocator, in the order of `until`. */
const solder_ggml_keep *solder_ggml_keep_alive(const solder_ggml *fusion, size_t *count);

/* Returns a copy of the last reordered graph that makes ggml's allocator keep those tensors alive,
 * by means of empty nodes that read them and never run. The copy lives in `*context`, which the
 * caller frees with ggml_free(). `graph` must not be a slice. */
struct ggml_cgraph *solder_ggml_pin(const solder_ggml *fusion, struct ggml_cgraph *graph,
                                    struct ggml_context **context);

/* Does the same for the last reordered graph itself, which may be a slice in graph_optimize: later
 * nodes name those tensors in their last `src` slots, past any operand of their op. `fusion` sees
 * through that, and the host must not take them for operands either. The graph's last node has room
 * for about three of its own group's, so a larger group there may be refused. */
void solder_ggml_pin_in_place(solder_ggml *fusion, struct ggml_cgraph *graph);

/* ---- After allocation ---- */

/* Returns the plan for the tensors' present addresses. It lasts until the next call that takes
 * `fusion` other than as const, solder_ggml_attachment() aside. If planning fails, each node that
 * computes is one command, in graph order, whose bindings mean nothing. Returns NULL only if there
 * is not even the memory for that. Any scratch has its offset: see <solder/memory.h>. */
const solder_plan *solder_ggml_plan(solder_ggml *fusion, struct ggml_cgraph *graph);

/* A place for whatever the host derives from the last plan, which must not have been NULL. It
 * holds NULL whenever the plan is new, or its tensors or their addresses are. */
void **solder_ggml_attachment(solder_ggml *fusion);

/* The graph as the planner would see it, to be saved or explained. The caller destroys it. */
solder_status solder_ggml_describe(solder_ggml *fusion, struct ggml_cgraph *graph, const char *name,
                                   solder_graph **described);

#ifdef __cplusplus
}
#endif

#endif
