#include "runtime/graph/admit.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    solder_graph *graph;
    solder_error *error;
    solder_tensor *tensors;
    solder_id id;
    solder_tensor *tensor;
    TensorDetails *details;
    const solder_op_info *op;
} NewTensor;

solder_status solder_graph_reserve(solder_graph *graph, uint32_t count, solder_error *error)
{
    if (count > SOLDER_MAX_TENSORS - graph->tensors.count)
        return solder_fail(error, SOLDER_TOO_LARGE, "the graph is past the limit of %d tensors",
                           SOLDER_MAX_TENSORS);
    return RESERVE(&graph->pool, &graph->tensors, count) &&
                   RESERVE(&graph->pool, &graph->details, count)
               ? SOLDER_OK
               : solder_fail_memory(error);
}

solder_status solder_graph_reject(const solder_graph *graph, solder_id id, solder_error *error,
                                  const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *name = graph->details.at[id].name;
    if (name[0])
        return solder_fail(error, SOLDER_INVALID, "tensor %d (%.64s) %s", id, name, cause);
    return solder_fail(error, SOLDER_INVALID, "tensor %d %s", id, cause);
}

solder_status solder_graph_keep_type(solder_graph *graph, solder_id id, solder_type_info type,
                                     solder_error *error)
{
    if (type.block_elements < 1 || type.block_bytes < 1 || type.block_bytes > SOLDER_MAX_BYTES)
        return solder_graph_reject(
            graph, id, error,
            "has the type %.64s, which the %s table lacks, and no valid block size", type.name,
            graph->dialect->name);
    type.name = solder_pool_text(&graph->pool, type.name);
    const solder_type_info *kept = solder_pool_copy(&graph->pool, &type, sizeof type);
    graph->details.at[id].type = kept;
    return kept && type.name ? SOLDER_OK : solder_fail_memory(error);
}

/* Always false. */
#define REJECT(a, ...) (solder_graph_reject((a)->graph, (a)->id, (a)->error, __VA_ARGS__), false)

static bool check_operands(const NewTensor *a)
{
    const solder_op_info *op = a->op;
    solder_tensor *tensor = a->tensor;
    const bool opaque = op->flags & SOLDER_OP_IS_OPAQUE;
    const uint32_t count = opaque ? tensor->src_count : op->operand_count;
    if (tensor->src_count > count)
        return REJECT(a, "has %d operands, and %s takes at most %u", tensor->src_count, op->name,
                      count);

    uint32_t reads = 0;
    for (uint32_t i = 0; i < count; i++) {
        const solder_id src = tensor->src[i];
        if ((uint32_t)src < (uint32_t)a->id) {
            if (a->tensors[src].type == SOLDER_TYPE_UNKNOWN)
                tensor->match_op = SOLDER_OP_LEAF;
            if (a->tensors[src].bytes > 0)
                reads |= 1U << i;
        } else if (src == SOLDER_NONE) {
            if (!opaque && !(op->optional >> i & 1U))
                return REJECT(a, "lacks operand %u (%s) of %s", i, op->operands[i], op->name);
        } else if (src != a->id || !(op->destination >> i & 1U)) {
            return REJECT(a, "has tensor %d as operand %u, which is not an earlier tensor", src, i);
        }
    }
    tensor->src_count = (uint16_t)count;
    tensor->reads = reads & ~op->destination;
    return true;
}

static bool check_view(const NewTensor *a)
{
    const solder_tensor *view = a->tensor;
    if (view->base < 0 || view->base >= a->id)
        return REJECT(a, "is a view of tensor %d, which is not an earlier tensor", view->base);
    const solder_tensor *base = &a->tensors[view->base];
    if (base->flags & SOLDER_VIEW)
        return REJECT(a, "has tensor %d as its base, which is itself a view", view->base);
    if (view->offset < 0 || view->offset > SOLDER_MAX_BYTES ||
        (view->bytes > 0 && view->offset + view->bytes > base->bytes))
        return REJECT(a,
                      "views %" PRId64 " bytes at offset %" PRId64
                      " of tensor %d, which has %" PRId64 " bytes",
                      view->bytes, view->offset, view->base, base->bytes);
    return true;
}

static bool check_address(const NewTensor *a)
{
    const TensorDetails *details = a->details;
    if (details->buffer < 0 || details->buffer >= SOLDER_MAX_BUFFERS)
        return REJECT(a, "is in buffer %d; buffers are 0 to %d", details->buffer,
                      SOLDER_MAX_BUFFERS - 1);
    if (details->address < 0 || details->address > SOLDER_MAX_BYTES || details->padded_bytes < 0 ||
        details->padded_bytes > SOLDER_MAX_BYTES)
        return REJECT(a, "has an address or padded size outside 0 to 2^56");
    return true;
}

static bool admit_view_op(const NewTensor *a)
{
    solder_tensor *view = a->tensor;
    const solder_tensor *operand = &a->tensors[view->src[0]];
    view->origin = operand->origin;
    view->reads = 0;
    return view->base == operand->base ||
           REJECT(a, "is a %s of tensor %d, so it must be a view with tensor %d as its base",
                  a->op->name, view->src[0], operand->base);
}

static void admit_computing_node(const NewTensor *a)
{
    solder_tensor *node = a->tensor;
    node->writes = node->reads & (a->op->flags & SOLDER_OP_IS_OPAQUE ? UINT32_MAX : a->op->written);
    if (node->writes || node->flags & SOLDER_RESERVED)
        node->match_op = SOLDER_OP_LEAF;
    node->flags |= SOLDER_COMPUTES;
    a->graph->compute_count++;
    if (node->flags & SOLDER_VIEW)
        a->tensors[node->base].flags |= SOLDER_REWRITTEN;
    for (uint32_t i = 0; node->writes >> i; i++)
        if (node->writes >> i & 1U)
            a->tensors[a->tensors[node->src[i]].base].flags |= SOLDER_REWRITTEN;
}

static bool admit_tensor(NewTensor *a)
{
    solder_tensor *tensor = a->tensor;
    tensor->origin = a->id;
    tensor->reads = tensor->writes = 0;
    tensor->match_op = tensor->type == SOLDER_TYPE_UNKNOWN ? SOLDER_OP_LEAF : tensor->op;
    if ((tensor->flags & SOLDER_VIEW && !check_view(a)) ||
        (tensor->flags & SOLDER_PLACED && !check_address(a)))
        return false;
    if (a->details->padded_bytes < tensor->bytes)
        a->details->padded_bytes = tensor->bytes;
    if (tensor->op == SOLDER_OP_LEAF && tensor->src_count == 0)
        return true;

    const solder_dialect *dialect = a->graph->dialect;
    a->op = tensor->op >= SOLDER_OP_FIRST ? &dialect->ops[tensor->op - SOLDER_OP_FIRST]
                                          : solder_dialect_op(dialect, tensor->op);
    if (!check_operands(a))
        return false;
    if (a->op->flags & SOLDER_OP_IS_VIEW)
        return admit_view_op(a);
    if (tensor->bytes > 0 && !(tensor->flags & SOLDER_SKIP)) {
        admit_computing_node(a);
    } else {
        tensor->match_op = SOLDER_OP_LEAF;
        tensor->reads = 0;
    }
    return true;
}

solder_status solder_graph_admit(solder_graph *graph, solder_id end, solder_error *error)
{
    NewTensor a = {graph, error, graph->tensors.at, .id = (solder_id)graph->tensors.count};
    if (a.id == end)
        return SOLDER_OK;
    a.tensor = &graph->tensors.at[a.id];
    a.details = &graph->details.at[a.id];
    for (; a.id < end && admit_tensor(&a); a.id++, a.tensor++, a.details++)
        graph->operand_count += a.tensor->src_count;
    graph->tensors.count = graph->details.count = (uint32_t)a.id;
    return a.id == end ? SOLDER_OK : SOLDER_INVALID;
}
