#include "runtime/testing/reuse.h"

#include "runtime/graph/graph.h"

static bool reads_storage(const solder_tensor *tensors, const solder_tensor *node,
                          solder_id storage)
{
    for (uint32_t k = 0; k < node->src_count; k++)
        if (node->reads >> k & 1U && tensors[node->src[k]].base == storage)
            return true;
    return false;
}

bool solder_input_is_spent(const solder_graph *graph, const solder_id *covers, size_t count,
                           solder_id input)
{
    const solder_tensor *tensors = graph->tensors.at;
    const solder_id storage = tensors[input].base;
    size_t passed = 0; /* of the covered nodes */
    for (solder_id id = 0; (uint32_t)id < graph->tensors.count; id++) {
        if (tensors[id].base == storage && tensors[id].flags & (SOLDER_OUTPUT | SOLDER_REWRITTEN))
            return false;
        if (passed < count && covers[passed] == id)
            passed++;
        else if (passed > 0 && reads_storage(tensors, &tensors[id], storage))
            return false;
    }
    return true;
}
