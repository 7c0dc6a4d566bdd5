/* The graph that a scheduler is given in place of the program's: the same tensors in plan order,
 * with each group's kept alive. The scheduler's slices point into it. */
#ifndef SOLDER_PRELOAD_ARRANGEMENT_H
#define SOLDER_PRELOAD_ARRANGEMENT_H

#include "runtime/ggml/backend/census.h"

#include <solder/ggml.h>

/* All zeros is none. */
typedef struct {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    bool altered; /* it differs from the program's graph */
    Pool pool;
    Census census; /* incomplete if that failed, and then nothing may be fused */
} Arrangement;

/* Replaces the arrangement with one of `graph`, which must not be a slice, adding at most
 * `spare_nodes` nodes. With no `fusion` it is a plain copy. */
void solder_arrangement_renew(Arrangement *arrangement, solder_ggml *fusion,
                              struct ggml_cgraph *graph, size_t spare_nodes);
void solder_arrangement_drop(Arrangement *arrangement);

#endif
