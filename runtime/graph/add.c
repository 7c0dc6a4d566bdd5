/* Reads a host's description of a tensor into the graph's own form and memory. */
#include "runtime/base/sized.h"
#include "runtime/graph/admit.h"
#include "runtime/graph/release.h"
#include "runtime/graph/window.h"

#include <inttypes.h>

enum {
    HOST_FLAGS =
        SOLDER_INPUT | SOLDER_OUTPUT | SOLDER_SKIP | SOLDER_VIEW | SOLDER_PLACED | SOLDER_RESERVED
};

typedef struct {
    solder_graph *graph;
    const solder_tensor_info *info;
    solder_error *error;
    solder_id id; /* just past the graph's last */
    solder_tensor *tensor;
    TensorDetails *details;
} TensorReader;

static solder_status read_op(const TensorReader *r)
{
    const solder_dialect *dialect = r->graph->dialect;
    const solder_tensor_info *info = r->info;
    if (info->op >= SOLDER_OP_FIRST + dialect->op_count)
        return solder_graph_reject(r->graph, r->id, r->error,
                                   "has op number %d, which the %s table lacks", info->op,
                                   dialect->name);
    const bool is_known =
        solder_release_has_node(dialect, r->graph->release, info->op, info->src, info->src_count);
    r->tensor->op = is_known ? info->op : SOLDER_OP_UNKNOWN;
    r->details->op_name = r->tensor->op == SOLDER_OP_UNKNOWN && info->op_name
                              ? solder_pool_text(&r->graph->pool, info->op_name)
                              : solder_dialect_op(dialect, info->op)->name;
    return r->details->op_name ? SOLDER_OK : solder_fail_memory(r->error);
}

static solder_type_info describe_unknown_type(const TensorReader *r)
{
    const solder_tensor_info *info = r->info;
    if (info->block_elements && info->block_bytes)
        return (solder_type_info){info->type_name, info->block_elements, info->block_bytes};
    if (info->flags & SOLDER_VIEW && info->base >= 0 && info->base < r->id) {
        const solder_type_info *base = r->graph->details.at[info->base].type;
        if (strcmp(base->name, info->type_name) == 0)
            return *base;
    }
    return solder_window_infer_type(info->type_name, info->ne, info->nb, info->rank);
}

static solder_status read_shape(const TensorReader *r)
{
    const solder_dialect *dialect = r->graph->dialect;
    const solder_tensor_info *info = r->info;
    solder_status status = SOLDER_OK;
    if (info->rank > SOLDER_MAX_RANK)
        return solder_graph_reject(r->graph, r->id, r->error,
                                   "has %" PRIu64 " dimensions; the limit is %d",
                                   (uint64_t)info->rank, SOLDER_MAX_RANK);
    if (info->type < dialect->type_count)
        r->details->type = &dialect->types[info->type];
    else if (info->type == SOLDER_TYPE_UNKNOWN && info->type_name)
        status = solder_graph_keep_type(r->graph, r->id, describe_unknown_type(r), r->error);
    else
        return solder_graph_reject(r->graph, r->id, r->error, "has a type that the %s table lacks",
                                   dialect->name);
    if (status != SOLDER_OK)
        return status;
    const char *fault =
        solder_window_measure(r->tensor, r->details->type, info->ne, info->nb, info->rank);
    return fault ? solder_graph_reject(r->graph, r->id, r->error, "%s", fault) : SOLDER_OK;
}

static solder_status read_operands(const TensorReader *r)
{
    const solder_op_info *op = solder_dialect_op(r->graph->dialect, r->tensor->op);
    size_t given = r->info->src_count;
    while (given > 0 && r->info->src[given - 1] == SOLDER_NONE)
        given--;
    if (given > SOLDER_MAX_OPERANDS)
        return solder_graph_reject(
            r->graph, r->id, r->error, "has %" PRIu64 " operands, and %s takes at most %u",
            (uint64_t)given, op->name,
            op->flags & SOLDER_OP_IS_OPAQUE ? SOLDER_MAX_OPERANDS : op->operand_count);

    const size_t count = given > op->operand_count ? given : op->operand_count;
    solder_id *src = solder_pool_small(&r->graph->pool, count * sizeof *src);
    for (size_t i = 0; src && i < count; i++)
        src[i] = i < given ? r->info->src[i] : SOLDER_NONE;
    r->tensor->src = src;
    r->tensor->src_count = (uint16_t)given;
    return src ? SOLDER_OK : solder_fail_memory(r->error);
}

static solder_status read_params(const TensorReader *r)
{
    const size_t count = r->info->param_count;
    if (count > SOLDER_MAX_PARAMS)
        return solder_graph_reject(r->graph, r->id, r->error,
                                   "has %" PRIu64 " params; the limit is %d", (uint64_t)count,
                                   SOLDER_MAX_PARAMS);
    return solder_graph_keep_params(r->graph, r->tensor, r->info->params, count)
               ? SOLDER_OK
               : solder_fail_memory(r->error);
}

/* Returns false if memory runs out. */
static bool read_plain_fields(const TensorReader *r)
{
    const solder_tensor_info *info = r->info;
    const bool is_view = info->flags & SOLDER_VIEW;
    *r->tensor = (solder_tensor){.offset = is_view ? info->offset : 0,
                                 .base = is_view ? info->base : r->id,
                                 .flags = info->flags & HOST_FLAGS,
                                 .type = info->type};
    *r->details =
        (TensorDetails){.name = info->name ? solder_pool_text(&r->graph->pool, info->name) : "",
                        .host = info->host,
                        .address = info->address,
                        .padded_bytes = info->padded_bytes,
                        .buffer = info->buffer};
    return r->details->name != NULL;
}

solder_status solder_graph_add(solder_graph *graph, const solder_tensor_info *info,
                               solder_error *error)
{
    solder_tensor_info widened;
    info = SOLDER_WIDEN(solder_tensor_info, info, host, &widened);
    if (!info)
        return solder_fail(error, SOLDER_INVALID, "solder_tensor_info.size is not set");
    solder_status status = solder_graph_reserve(graph, 1, error);
    if (status != SOLDER_OK)
        return status;

    const solder_id id = (solder_id)graph->tensors.count;
    const TensorReader r = {graph, info, error, id, &graph->tensors.at[id], &graph->details.at[id]};
    status = read_plain_fields(&r) ? read_op(&r) : solder_fail_memory(error);
    if (status == SOLDER_OK)
        status = read_shape(&r);
    if (status == SOLDER_OK)
        status = read_operands(&r);
    if (status == SOLDER_OK)
        status = read_params(&r);
    return status == SOLDER_OK ? solder_graph_admit(graph, id + 1, error) : status;
}
