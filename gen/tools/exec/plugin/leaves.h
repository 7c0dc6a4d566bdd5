/* What a trial notes of its leaves before the plan runs. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_LEAVES_H
#define GEN_TOOLS_EXEC_PLUGIN_LEAVES_H

#include "gen/tools/exec/plugin/model.h"

/* By tensor: of each leaf that the graph only reads. NULL if memory runs out. */
const uint64_t *digest_leaves(const Model *model, Pool *pool);

/* The first whose bytes are no longer the same, or SOLDER_NONE. */
solder_id find_changed_leaf(const Model *model, const uint64_t *digests);

/* Fills in up to MOST_SAMPLES, of leaves that are not quantized. */
void sample_leaves(const Model *model, ExecSample *samples);

#endif
