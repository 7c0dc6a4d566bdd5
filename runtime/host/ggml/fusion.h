/* What the parts of <solder/ggml.h> share. */
#ifndef SOLDER_HOST_GGML_FUSION_H
#define SOLDER_HOST_GGML_FUSION_H

#include "runtime/host/ggml/describe.h"

typedef struct CachedPlan CachedPlan;
typedef struct Topology Topology;

struct solder_ggml {
    Pool pool;
    solder_ggml_options options; /* its allocator is the pool's */
    const solder_rules *rules;
    solder_planner *planner;
    Describer describer;
    solder_error error;
    VECTOR(solder_ggml_keep) keeps;
    bool pins_in_place; /* graphs may have been through solder_ggml_pin_in_place() */
    bool
        moves_tensors; /* the host does, so solder_ggml_plan() leaves addresses and scratch to it */
    CachedPlan *cache; /* the last one used comes first */
    Topology *topologies;      /* likewise */
    const Topology *reordered; /* the last graph's, or NULL */
    uint64_t topology_count;   /* that there have been */
    uint64_t *fired;           /* by rule, in the plans that are no longer cached */
};

/* For either list. A graph may come in hundreds of small slices, or in one piece. */
static inline bool solder_cache_has_room(int64_t graphs, int64_t nodes)
{
    enum { FEWEST_GRAPHS = 4, MOST_GRAPHS = 512, MOST_NODES = 1 << 15 };
    return graphs <= FEWEST_GRAPHS || (graphs <= MOST_GRAPHS && nodes <= MOST_NODES);
}

/* Whether solder_ggml_plan() would find a plan that it has kept. */
bool solder_has_cached_plan(solder_ggml *fusion, struct ggml_cgraph *graph);

/* How often solder_ggml_plan() has returned the plan that it returned last. */
uint64_t solder_plan_uses(const solder_ggml *fusion);

void solder_forget_topologies(solder_ggml *fusion);

/* Two reordered graphs with one serial have one structure. It is 0 after a failure. */
uint64_t solder_topology_serial(const solder_ggml *fusion);

solder_plan_options solder_fusion_options(const solder_ggml *fusion, bool placed);

/* Whether a node is a leaf or a view, and so computes nothing. */
bool solder_is_idle(solder_ggml *fusion, const struct ggml_tensor *node);

/* A graph and its plan, either of which may be NULL. */
typedef struct {
    solder_graph *graph;
    solder_plan *plan;
} Planned;

/* Indexes the tensors in `pool`, and plans. A failure is noted in the fusion's error. Release the
 * result either way. */
solder_status solder_fusion_plan(solder_ggml *fusion, struct ggml_cgraph *graph, bool placed,
                                 Pool *pool, TensorIndex *index, Planned *planned);
void solder_planned_release(Planned *planned);

#endif
