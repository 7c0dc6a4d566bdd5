#include "gen/tools/run/plugin/policy.h"

#include <ggml-backend.h>
#include <string.h>

static bool is_plain(const struct ggml_tensor *tensor)
{
    const struct ggml_tensor *owner = tensor->view_src ? tensor->view_src : tensor;
    return !owner->extra && (!owner->buffer || ggml_backend_buffer_is_host(owner->buffer));
}

bool solder_has_plain_operands(const struct ggml_tensor *node)
{
    for (size_t i = 0; i < GGML_MAX_SRC; i++)
        if (node->src[i] && !is_plain(node->src[i]))
            return false;
    return true;
}

bool solder_is_op(const struct ggml_tensor *node, const char *name)
{
    return strcmp(ggml_op_name(node->op), name) == 0;
}

bool solder_is_faster_in_ggml(const struct ggml_tensor *node)
{
    if (solder_is_op(node, "MUL_MAT"))
        return ggml_nrows(node) > 1;
    return solder_is_op(node, "FLASH_ATTN_EXT") ||
           (solder_is_op(node, "MUL_MAT_ID") && node->ne[2] > 1);
}

/* Planning takes some 5,000 instructions a node, and fusion saves about a tenth of a run. A node
 * gets through about 4 bytes with each instruction, most of them its first operand's. */
bool solder_is_too_small_to_plan(struct ggml_cgraph *graph)
{
    enum { BYTES_THAT_REPAY_A_NODE = 5000 * 10 * 4 };
    struct ggml_tensor **nodes = ggml_graph_nodes(graph);
    const size_t count = (size_t)ggml_graph_n_nodes(graph);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ggml_tensor *first = nodes[i]->src[0];
        if (first && !nodes[i]->view_src)
            bytes += first->nb[3] * (size_t)first->ne[3];
    }
    return bytes < count * BYTES_THAT_REPAY_A_NODE;
}
