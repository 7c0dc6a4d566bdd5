/* The tensors of a ggml graph, numbered so that each follows its operands. */
#ifndef SOLDER_HOST_GGML_TENSOR_INDEX_H
#define SOLDER_HOST_GGML_TENSOR_INDEX_H

#include "runtime/base/pool.h"

#include <ggml.h>
#include <solder/graph.h>

enum { NOT_A_NODE = -1, VIEW_SLOT = GGML_MAX_SRC };

/* A tensor that is not one of the graph's nodes counts as a leaf, whatever its op: it was computed
 * before this slice, so its operands are left out. */
typedef struct {
    struct ggml_tensor *tensor;
    solder_id src[GGML_MAX_SRC];
    int32_t slots;    /* how many may be operands: none for a leaf or a pin */
    int32_t operands; /* up to the last that is there */
    solder_id base;   /* SOLDER_NONE unless it is a view */
    int32_t node;     /* its place among the graph's nodes */
    int32_t uses;     /* counted as ggml does: once for each operand, a cast's own among them */
    /* For a leaf, where it was found: a later tensor's operand, or with VIEW_SLOT its base. */
    solder_id finder;
    int32_t slot;
} IndexedTensor;

typedef struct {
    VECTOR(IndexedTensor) entries; /* by id */
    solder_id *nodes;              /* the id of each of the graph's nodes */
    int32_t node_count;
    bool sliced;   /* nodes that are not in the graph may read those that are */
    bool complete; /* taking it did not fail */
} TensorIndex;

/* How many of a node's operand slots come before those of the tensors that are pinned in it. */
static inline int32_t solder_slots_before_pins(const struct ggml_tensor *node)
{
    int32_t slots = GGML_MAX_SRC;
    while (slots > 0 && node->src[slots - 1])
        slots--;
    return slots > 0 ? slots : GGML_MAX_SRC;
}

/* Where a view lies in its base. Once both have data, that is what ggml computes with, and a host
 * may move it and leave `view_offs` as it was. */
static inline int64_t solder_offset_in_base(const struct ggml_tensor *view)
{
    if (view->data && view->view_src && view->view_src->data)
        return (int64_t)((uintptr_t)view->data - (uintptr_t)view->view_src->data);
    return (int64_t)view->view_offs;
}

/* Refuses a graph in which a node comes twice, or after one that has it as an operand. */
solder_status solder_index_tensors(TensorIndex *index, Pool *pool, struct ggml_cgraph *graph,
                                   bool pins_in_place, solder_error *error);

#endif
