/* The graph as the rest of the runtime reads it. solder_graph_admit() has checked every tensor. */
#ifndef SOLDER_GRAPH_GRAPH_H
#define SOLDER_GRAPH_GRAPH_H

#include "runtime/base/pool.h"

#include <solder/match.h>

/* What planning seldom needs of a tensor, kept apart so that the rest stays dense in the cache. */
typedef struct {
    const char *name;             /* never NULL */
    const char *op_name;          /* never NULL */
    const solder_type_info *type; /* the dialect's, or the graph's own for an unknown type */
    void *host;
    int64_t address;
    int64_t padded_bytes; /* at least the tensor's bytes */
    int32_t buffer;
} TensorDetails;

struct solder_graph {
    Pool pool;
    const solder_dialect *dialect;
    const char *name;
    uint32_t release;
    bool sizeless; /* its tensors' shapes mean nothing, and none is empty */
    uint32_t compute_count;
    uint32_t operand_count; /* summed over all tensors */
    VECTOR(solder_tensor) tensors;
    VECTOR(TensorDetails) details;
};

/* Also describes SOLDER_OP_LEAF and SOLDER_OP_UNKNOWN. */
const solder_op_info *solder_dialect_op(const solder_dialect *dialect, solder_op op);

#endif
