/* The one door into a graph. A tensor is written into the place that it will have, and counts only
 * once it has been admitted. Whatever passes here, the rest of the runtime may trust. */
#ifndef SOLDER_GRAPH_ADMIT_H
#define SOLDER_GRAPH_ADMIT_H

#include "runtime/base/error.h"
#include "runtime/graph/graph.h"

/* Makes room for `count` more tensors. */
solder_status solder_graph_reserve(solder_graph *graph, uint32_t count, solder_error *error);

/* Gives a tensor a copy of at most SOLDER_MAX_PARAMS params. Returns false if memory runs out. */
static inline bool solder_graph_keep_params(solder_graph *graph, solder_tensor *tensor,
                                            const int32_t *params, size_t count)
{
    static const int32_t none[1] = {0};
    tensor->params = none;
    tensor->param_mask = 0;
    if (count == 0)
        return true;
    int32_t *kept = solder_pool_small(&graph->pool, count * sizeof *kept);
    uint32_t mask = 0;
    while (kept && count-- > 0)
        mask = mask << 1 | ((kept[count] = params[count]) != 0);
    tensor->params = kept;
    tensor->param_mask = mask;
    return kept != NULL;
}

/* Gives a tensor a type that the op table lacks. */
solder_status solder_graph_keep_type(solder_graph *graph, solder_id id, solder_type_info type,
                                     solder_error *error);

/* Checks the tensors from the graph's last up to `end`, and works out the rest of their fields. The
 * caller has measured the window of each, and has set
 *   - all its details, its type, params and the host's flags;
 *   - an op that the graph's release has;
 *   - its base and offset, which are its own id and 0 unless it is a view;
 *   - `src_count` operands, followed by SOLDER_NONE up to the op's count.
 * The graph ends before the first that is refused, which may be offered again as another op. */
solder_status solder_graph_admit(solder_graph *graph, solder_id end, solder_error *error);

/* Says what is wrong with a tensor, of which only the name need be set. Returns SOLDER_INVALID. */
solder_status solder_graph_reject(const solder_graph *graph, solder_id id, solder_error *error,
                                  const char *format, ...) SOLDER_PRINTF(4, 5);

#endif
