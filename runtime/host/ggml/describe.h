/* From ggml's tensors to a solder_graph. Ops and types are found by name, since ggml renumbers
 * them from one release to the next. */
#ifndef SOLDER_HOST_GGML_DESCRIBE_H
#define SOLDER_HOST_GGML_DESCRIBE_H

#include "runtime/host/ggml/abi.h"
#include "runtime/host/ggml/tensor_index.h"

#include <solder/ggml.h>
#include <solder/tables.h>

enum { REMEMBERED_NAMES = 256 };

/* ggml's names are string constants, so their addresses tell them apart. */
typedef struct {
    const char *name;
    const solder_op_info *info;
    solder_op number;
    bool is_settled; /* this release has the op, whatever a node's operands */
} KnownOp;

typedef struct {
    const solder_type_info *info; /* NULL if the table lacks it */
    unsigned key;                 /* ggml's number plus one, or 0 in an unused place */
    solder_type number;
} KnownType;

typedef struct {
    const solder_dialect *dialect;
    const solder_ggml_options *options;
    GgmlAbi abi;
    KnownOp ops[REMEMBERED_NAMES];
    KnownType types[REMEMBERED_NAMES];
} Describer;

/* Fails as solder_abi_probe() does. */
solder_status solder_describer_init(Describer *describer, const solder_dialect *dialect,
                                    const solder_ggml_options *options, solder_error *error);

solder_op solder_op_of_node(Describer *describer, const struct ggml_tensor *node);

/* Each tensor gets its id in the index, and its address if it has one. Unless `sized`, it gets
 * nothing that may change from one batch to the next, every node runs, and the graph must not
 * outlast the index or the tensors. */
solder_status solder_describe(Describer *describer, struct ggml_cgraph *graph,
                              const TensorIndex *index, const char *name, bool sized,
                              solder_graph **described, solder_error *error);

/* A chain of unknown ops, one for each node that computes. It exists whatever is wrong with the
 * graph; NULL means that memory ran out. */
solder_graph *solder_describe_blindly(Describer *describer, struct ggml_cgraph *graph);

#endif
