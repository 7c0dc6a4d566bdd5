/* What pictures ask of a plan: its dataflow, short labels, and which groups are alike. */
#ifndef GEN_TOOLS_PLAN_PICTURES_PLAN_INDEX_H
#define GEN_TOOLS_PLAN_PICTURES_PLAN_INDEX_H

#include "gen/tools/plan/dataflow.h"

#include <solder/tables.h>

typedef struct {
    Arena *arena;
    const solder_plan *plan;
    const solder_graph *graph;
    const solder_tensor *tensors;
    const NodeFlow *nodes; /* by id */
} PlanIndex;

const PlanIndex *plan_index_new(Arena *arena, const solder_plan *plan);

/* Whether a tensor is a compute node of that group. */
bool plan_index_covers(const PlanIndex *index, size_t group, solder_id tensor);

/* These three are clipped to one short line, and not escaped. */
const char *plan_index_op(const PlanIndex *index, solder_id tensor);    /* "rms_norm" */
const char *plan_index_shape(const PlanIndex *index, solder_id tensor); /* "f32[128, 16]" */
const char *plan_index_name(const PlanIndex *index, solder_id tensor);  /* "#9 norm-0" */

/* Hashes of what repeats from layer to layer: not names, ids or the types of weights. */
uint64_t group_shape_hash(const PlanIndex *index, size_t group);

/* The same, and also the types and shapes of all that the group reads, and where from. */
uint64_t group_identity_hash(const PlanIndex *index, size_t group);

#endif
