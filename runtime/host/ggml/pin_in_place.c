/* Keeping tensors alive where no node may be added: they are put in the spare operand slots of the
 * nodes that follow their group, from the last slot down. The allocator may put a node in place of
 * a tensor that it alone names, once. So where a group ends the graph, its own last node names each
 * twice. */
#include "runtime/graph/graph.h"
#include "runtime/host/ggml/fusion.h"

/* An empty slot stays between a node's operands and the pinned tensors, to tell them apart. */
static size_t first_spare_slot(Describer *describer, const struct ggml_tensor *node)
{
    const solder_op_info *op =
        solder_dialect_op(describer->dialect, solder_op_of_node(describer, node));
    if (op->flags & SOLDER_OP_IS_OPAQUE || node->op == GGML_OP_NONE)
        return GGML_MAX_SRC;
    size_t used = GGML_MAX_SRC;
    while (used > op->operand_count && !node->src[used - 1])
        used--;
    return used + 1;
}

void solder_ggml_pin_in_place(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    const solder_ggml_keep *keeps = fusion->keeps.at;
    uint32_t due = 0, pinned = 0;
    fusion->pins_in_place = true;
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        struct ggml_tensor *node = ggml_graph_node(graph, i);
        for (int32_t slot = solder_slots_before_pins(node); slot < GGML_MAX_SRC; slot++)
            node->src[slot] = NULL;
        const size_t first = first_spare_slot(&fusion->describer, node);
        for (size_t slot = GGML_MAX_SRC; pinned < due && slot > first;)
            node->src[--slot] = keeps[pinned++].tensor;
        while (due < fusion->keeps.count && keeps[due].until == node)
            due++;
        const size_t free_end =
            i + 1 == ggml_graph_n_nodes(graph) ? (size_t)solder_slots_before_pins(node) : 0;
        for (size_t slot = free_end; pinned < due && slot > first + 1; slot -= 2)
            node->src[slot - 1] = node->src[slot - 2] = keeps[pinned++].tensor;
    }
}
