/* Whether a graph has the ops, types and links of an earlier one, whatever its sizes. */
#ifndef SOLDER_HOST_GGML_STRUCTURE_H
#define SOLDER_HOST_GGML_STRUCTURE_H

#include "runtime/host/ggml/abi.h"
#include "runtime/host/ggml/tensor_index.h"

typedef struct TensorStructure TensorStructure;

typedef struct {
    TensorIndex index;
    TensorStructure *tensors; /* by id. Their former selves may have been freed */
    struct ggml_tensor **nodes;
    int32_t input_flag;
    bool is_view; /* of another graph */
} Structure;

/* Completes a structure whose index is built. Returns false if memory runs out. */
bool solder_structure_take(Structure *structure, Pool *pool, const GgmlAbi *abi,
                           struct ggml_cgraph *graph);

/* For a graph that was built again in the same memory. */
bool solder_structure_is(const Structure *structure, struct ggml_cgraph *graph);

/* For a graph anywhere, with its index. If they agree, the structure's tensors become its. */
bool solder_structure_follow(Structure *structure, struct ggml_cgraph *graph,
                             const TensorIndex *index);

#endif
