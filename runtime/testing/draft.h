/* An editable copy of a graph. Its tensors keep their ids until it is built. */
#ifndef SOLDER_TESTING_DRAFT_H
#define SOLDER_TESTING_DRAFT_H

#include "runtime/graph/graph.h"

typedef struct {
    solder_tensor_info info; /* its arrays are those below */
    int64_t ne[SOLDER_MAX_RANK], nb[SOLDER_MAX_RANK];
    solder_id src[SOLDER_MAX_OPERANDS];
    int32_t params[SOLDER_MAX_PARAMS];
    solder_id after; /* of an added tensor: the original that it follows */
    solder_id built; /* its id in the built graph */
} DraftTensor;

typedef struct {
    const solder_graph *original;
    DraftTensor *tensors;
    size_t count;
} Draft;

enum { MAX_ADDED = 2 };

/* Returns false if memory runs out. A draft starts unplaced. */
bool solder_draft_open(Draft *draft, const solder_graph *original, Pool *pool);

/* Takes back every edit. */
void solder_draft_reset(Draft *draft);

/* These add a node that no rule may cover, and return it; or NULL if the op table has no such op.
 * A reader's result has a storage of its own, unless `into` names a tensor to overwrite. */
DraftTensor *solder_draft_reader(Draft *draft, solder_id after, solder_id operand, solder_id into);
DraftTensor *solder_draft_view(Draft *draft, solder_id after, solder_id operand);
DraftTensor *solder_draft_writer(Draft *draft, solder_id after, solder_id into);

/* Gives every window on a storage another type. Returns false if one cannot have it. */
bool solder_draft_retype(Draft *draft, solder_id storage, solder_type type);

/* Places the storages far enough apart that any one fits behind any other. */
void solder_draft_spread(Draft *draft);

/* Returns SOLDER_INVALID if the edits make no graph. */
solder_status solder_draft_build(Draft *draft, solder_graph **graph);

#endif
