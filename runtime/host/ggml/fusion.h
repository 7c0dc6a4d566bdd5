/* What the parts of <solder/ggml.h> share. */
#ifndef SOLDER_HOST_GGML_FUSION_H
#define SOLDER_HOST_GGML_FUSION_H

#include "runtime/host/ggml/describe.h"

typedef struct CachedPlan CachedPlan;

struct solder_ggml {
    Pool pool;
    solder_ggml_options options; /* its allocator is the pool's */
    solder_planner *planner;
    Describer describer;
    solder_error error;
    VECTOR(solder_ggml_keep) keeps;
    bool pins_in_place; /* graphs may have been through solder_ggml_pin_in_place() */
    bool
        moves_tensors; /* the host does, so solder_ggml_plan() leaves addresses and scratch to it */
    CachedPlan *cache; /* the last one used comes first */
};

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
