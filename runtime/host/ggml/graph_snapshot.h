/* Whether a graph is the one that a plan was made for. Nothing is hashed, so there is no collision
 * to fear, and nothing is allocated. */
#ifndef SOLDER_HOST_GGML_GRAPH_SNAPSHOT_H
#define SOLDER_HOST_GGML_GRAPH_SNAPSHOT_H

#include "runtime/host/ggml/tensor_index.h"

#include <ggml-backend.h>
#include <solder/ggml.h>

/* A tensor as it was. Its former self may have been freed since. */
typedef struct {
    struct ggml_tensor *tensor;
    struct ggml_tensor copy;
    struct ggml_tensor *candidate; /* its counterpart in the graph under comparison */
    uint32_t region;               /* if it owns a storage */
    int64_t offset;                /* if it is a view */
} TensorSnapshot;

/* One of the host's buffers. */
typedef struct {
    solder_id witness; /* a tensor in it */
    ggml_backend_buffer_type_t type;
    bool is_host;
    uintptr_t start, end;            /* of the bytes of its tensors */
    ggml_backend_buffer_t candidate; /* itself, until a graph is compared */
    uintptr_t shift;                 /* from each former address to the candidate's */
} BufferSnapshot;

/* A node whose readers in other slices bear on the plan. */
typedef struct {
    int32_t node;
    int32_t use_count;
} WatchedNode;

typedef struct {
    TensorIndex index;
    TensorSnapshot *tensors; /* by id */
    struct ggml_tensor **nodes;
    VECTOR(BufferSnapshot) regions;
    VECTOR(WatchedNode) watches;
    bool is_view; /* of another graph */
} GraphSnapshot;

/* Completes a snapshot whose index is built. `plan` has the index's ids, or is NULL. Returns
 * false if memory runs out. */
bool solder_snapshot_take(GraphSnapshot *snapshot, Pool *pool, const solder_ggml_options *options,
                          struct ggml_cgraph *graph, const solder_plan *plan);

/* The same tensors, unchanged. */
bool solder_snapshot_is(const GraphSnapshot *snapshot, const solder_ggml_options *options,
                        struct ggml_cgraph *graph);

/* Any tensors with the same structure, params, flags and aliasing. If so, the snapshot becomes
 * theirs. */
bool solder_snapshot_follow(GraphSnapshot *snapshot, const solder_ggml_options *options,
                            struct ggml_cgraph *graph);

#endif
