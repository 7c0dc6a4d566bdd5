#include "gen/tools/run/plugin/gpu/policy.h"

#include "gen/tools/run/plugin/policy.h"
#include "gen/tools/run/plugin/sched_context.h"

/* A cache is read through a view, and a weight that is copied in for a large batch lies in the
 * compute buffer. */
static bool is_weight(const struct ggml_tensor *tensor)
{
    return tensor->op == GGML_OP_NONE && !tensor->view_src && tensor->buffer &&
           ggml_backend_buffer_get_usage(tensor->buffer) != GGML_BACKEND_BUFFER_USAGE_COMPUTE;
}

/* 0 unless it is a product with weights. */
static int64_t count_tokens(const struct ggml_tensor *node)
{
    const struct ggml_tensor *weights = node->src[0];
    if (solder_is_op(node, "MUL_MAT_ID") && is_weight(weights))
        return node->ne[2];
    if (solder_is_op(node, "MUL_MAT") && is_weight(weights) && !ggml_is_empty(weights))
        return ggml_nrows(node) / (weights->ne[2] * weights->ne[3]);
    return 0;
}

static GraphOutcome judge_size(const LoadedRules *loaded, struct ggml_cgraph *graph)
{
    bool has_products = false;
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);
        const int64_t tokens = solder_abi_runs(&loaded->abi, node) ? count_tokens(node) : 0;
        if ((size_t)tokens > loaded->shared->largest_batch)
            return GRAPH_IS_LARGE;
        has_products |= tokens > 0;
    }
    return has_products ? GRAPH_TAKEN : GRAPH_HAS_NO_GAIN;
}

static GraphOutcome judge_readers(const LoadedRules *loaded, struct ggml_cgraph *graph)
{
    const bool is_slice = ggml_graph_size(graph) == 0;
    const SchedContext whole = {.loaded = loaded};
    const SchedContext *context = is_slice ? solder_context_of_slice(graph) : &whole;
    if (context && context->watched)
        return GRAPH_IS_WATCHED;
    return context && solder_context_knows_readers(context, graph) ? GRAPH_TAKEN
                                                                   : GRAPH_HAS_UNKNOWN_READERS;
}

static bool lies_in(const struct ggml_tensor *tensor, ggml_backend_buffer_type_t memory)
{
    const struct ggml_tensor *owner = tensor->view_src ? tensor->view_src : tensor;
    return ggml_is_empty(tensor) || (owner->data && owner->buffer && !owner->extra &&
                                     ggml_backend_buffer_get_type(owner->buffer) == memory);
}

/* A view goes to a backend with its neighbors, wherever its bytes lie, so only a reader counts. */
static bool is_in_own_memory(const GgmlAbi *abi, ggml_backend_t backend, struct ggml_cgraph *graph)
{
    ggml_backend_buffer_type_t memory = ggml_backend_get_default_buffer_type(backend);
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);
        if (!solder_abi_runs(abi, node) || ggml_is_empty(node) || node->op == GGML_OP_NONE ||
            solder_is_op(node, "VIEW") || solder_is_op(node, "RESHAPE") ||
            solder_is_op(node, "PERMUTE") || solder_is_op(node, "TRANSPOSE"))
            continue;
        for (size_t k = 0; k < GGML_MAX_SRC; k++)
            if (node->src[k] && !lies_in(node->src[k], memory))
                return false;
        if (!lies_in(node, memory))
            return false;
    }
    return true;
}

GraphOutcome solder_judge_graph(const LoadedRules *loaded, ggml_backend_t backend,
                                struct ggml_cgraph *graph)
{
    GraphOutcome outcome = loaded->shared->force ? GRAPH_TAKEN : judge_size(loaded, graph);
    if (outcome == GRAPH_TAKEN)
        outcome = judge_readers(loaded, graph);
    if (outcome == GRAPH_TAKEN && !is_in_own_memory(&loaded->abi, backend, graph))
        return GRAPH_HAS_FOREIGN_MEMORY;
    return outcome;
}

static bool is_product_with_cache(const struct ggml_tensor *node)
{
    return solder_is_op(node, "MUL_MAT") && node->src[0]->view_src &&
           !solder_is_op(node->src[0], "RESHAPE");
}

/* The scores pass through a few steps on their way to the second product, whose result is short. */
bool solder_grows_with_cache(const struct ggml_tensor *node)
{
    enum { MOST_STEPS = 6 };
    const struct ggml_tensor *step = node;
    for (int i = 0; step && i < MOST_STEPS; i++, step = step->src[0])
        if (is_product_with_cache(step))
            return step == node || !solder_is_op(step->src[1], "SOFT_MAX");
    return false;
}

/* Past these, it depends on the release and the GPU whether ggml sorts the tokens on the host. */
bool solder_may_need_the_host(const struct ggml_tensor *node)
{
    enum { MOST_TOKENS = 4 };
    return solder_is_op(node, "MUL_MAT_ID") &&
           (!ggml_is_quantized(node->src[0]->type) || ggml_blck_size(node->src[0]->type) == 1 ||
            node->src[1]->type != GGML_TYPE_F32 || node->ne[2] > MOST_TOKENS);
}
