/* The address spaces of a graph. Tensors of different spaces share no byte, which buffers alone do
 * not promise: a tensor may have none, or point outside its own, and two may wrap the same memory.
 */
#ifndef SOLDER_HOST_GGML_SPACES_H
#define SOLDER_HOST_GGML_SPACES_H

#include "runtime/host/ggml/tensor_index.h"

#include <ggml-backend.h>

typedef struct {
    ggml_backend_buffer_t device; /* NULL for the host's memory */
    uintptr_t start, end;
    int32_t number; /* in the order of first use, or SOLDER_NONE until then */
} Space;

typedef struct {
    ggml_backend_buffer_t buffer;
    const Space *space;
} RecentSpace;

typedef struct {
    VECTOR(Space) sorted;
    RecentSpace recent[2]; /* weights and results take turns */
    int32_t numbered;
} Spaces;

/* Returns false if memory runs out. */
bool solder_spaces_find(Spaces *spaces, Pool *pool, const TensorIndex *index);

/* For a tensor of the index that has data and is no view. */
const Space *solder_space_of(Spaces *spaces, const struct ggml_tensor *tensor);

#endif
