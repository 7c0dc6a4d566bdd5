/* The one door into a graph. Whatever passes here, the rest of the runtime may trust. */
#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/graph/graph.h"
#include "runtime/graph/release.h"
#include "runtime/graph/window.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    HOST_FLAGS =
        SOLDER_INPUT | SOLDER_OUTPUT | SOLDER_SKIP | SOLDER_VIEW | SOLDER_PLACED | SOLDER_RESERVED
};

typedef struct {
    solder_graph *graph;
    const solder_tensor_info *info;
    const solder_op_info *op;
    const solder_type_info *type;
    solder_type_info unknown_type;
    bool touches_unknown_type;
    solder_error *error;
    solder_id id;
    solder_tensor *tensor; /* just past the graph's last */
    solder_id *src;        /* likewise in the pool, with room for the params after it */
} NewTensor;

/* Always returns false. */
SOLDER_PRINTF(2, 3) static bool reject(const NewTensor *a, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (a->info->name && a->info->name[0])
        solder_fail(a->error, SOLDER_INVALID, "tensor %d (%.64s) %s", a->id, a->info->name, cause);
    else
        solder_fail(a->error, SOLDER_INVALID, "tensor %d %s", a->id, cause);
    return false;
}

static bool read_op(NewTensor *a)
{
    const solder_graph *graph = a->graph;
    const solder_op op = a->info->op;
    if (op >= SOLDER_OP_FIRST + graph->dialect->op_count) {
        reject(a, "has op number %d, which the %s table lacks", op, graph->dialect->name);
        return false;
    }
    /* Under the same name, another release may have had other operands or another meaning. */
    if (op >= SOLDER_OP_FIRST &&
        (!graph->history || solder_history_has_node(graph->history, graph->release, a->info))) {
        a->op = &graph->dialect->ops[op - SOLDER_OP_FIRST];
        return true;
    }
    a->tensor->op = op == SOLDER_OP_LEAF ? SOLDER_OP_LEAF : SOLDER_OP_UNKNOWN;
    a->op = solder_dialect_op(graph->dialect, a->tensor->op);
    return true;
}

static solder_type_info describe_unknown_type(const NewTensor *a)
{
    const solder_tensor_info *info = a->info;
    if (info->block_elements && info->block_bytes)
        return (solder_type_info){info->type_name, info->block_elements, info->block_bytes};
    if (info->flags & SOLDER_VIEW && info->base >= 0 && info->base < a->id) {
        const solder_type_info *base = a->graph->details.at[info->base].type;
        if (strcmp(base->name, info->type_name) == 0)
            return *base;
    }
    return solder_window_infer_type(info->type_name, info->ne, info->nb, info->rank);
}

static bool read_shape(NewTensor *a)
{
    const solder_dialect *dialect = a->graph->dialect;
    const solder_tensor_info *info = a->info;
    if (info->rank > SOLDER_MAX_RANK)
        return reject(a, "has %" PRIu64 " dimensions; the limit is %d", (uint64_t)info->rank,
                      SOLDER_MAX_RANK);
    if (info->type < dialect->type_count) {
        a->type = &dialect->types[info->type];
    } else if (info->type == SOLDER_TYPE_UNKNOWN && info->type_name) {
        a->unknown_type = describe_unknown_type(a);
        a->type = &a->unknown_type;
        a->touches_unknown_type = true;
        if (a->type->block_elements < 1 || a->type->block_bytes < 1 ||
            a->type->block_bytes > SOLDER_MAX_BYTES)
            return reject(a,
                          "has the type %.64s, which the %s table lacks, and no valid block size",
                          info->type_name, dialect->name);
    } else
        return reject(a, "has a type that the %s table lacks", dialect->name);
    if (a->graph->sizeless) {
        solder_window_forget_size(a->tensor);
        return true;
    }
    if (info->rank == SOLDER_MAX_RANK && info->nb &&
        solder_window_measure_packed(a->tensor, a->type, info->ne, info->nb))
        return true;
    const char *fault = solder_window_measure(a->tensor, a->type, info->ne, info->nb, info->rank);
    return !fault || reject(a, "%s", fault);
}

static bool reject_operand(const NewTensor *a, uint32_t i, solder_id src)
{
    if (src == SOLDER_NONE)
        return reject(a, "lacks operand %u (%s) of %s", i, a->op->operands[i], a->op->name);
    return reject(a, "has tensor %d as operand %u, which is not an earlier tensor", src, i);
}

static bool read_operands(NewTensor *a)
{
    const solder_op_info *op = a->op;
    const solder_id *const ids = a->info->src, id = a->id;
    size_t given = a->info->src_count;
    while (given > 0 && ids[given - 1] == SOLDER_NONE)
        given--;
    const bool opaque = op->flags & SOLDER_OP_IS_OPAQUE;
    const uint32_t most = opaque ? SOLDER_MAX_OPERANDS : op->operand_count;
    if (given > most)
        return reject(a, "has %" PRIu64 " operands, and %s takes at most %u", (uint64_t)given,
                      op->name, most);

    const solder_tensor *tensors = a->graph->tensors.at;
    const uint32_t count = opaque ? (uint32_t)given : most;
    uint32_t reads = 0;
    for (uint32_t i = 0; i < count; i++) {
        const solder_id src = a->src[i] = i < given ? ids[i] : SOLDER_NONE;
        if ((uint32_t)src < (uint32_t)id) {
            a->touches_unknown_type |= tensors[src].type == SOLDER_TYPE_UNKNOWN;
            reads |= (uint32_t)(tensors[src].bytes > 0) << i;
        } else if (src == SOLDER_NONE ? !opaque && !(op->optional >> i & 1U)
                                      : src != id || !(op->destination >> i & 1U)) {
            return reject_operand(a, i, src);
        }
    }
    a->tensor->src = a->src;
    a->tensor->src_count = (uint16_t)count;
    a->tensor->reads = reads & ~op->destination;
    a->tensor->writes = a->tensor->reads & (opaque ? UINT32_MAX : op->written);
    return true;
}

static bool read_params(NewTensor *a)
{
    const size_t count = a->info->param_count;
    if (count > SOLDER_MAX_PARAMS)
        return reject(a, "has %" PRIu64 " params; the limit is %d", (uint64_t)count,
                      SOLDER_MAX_PARAMS);
    int32_t *params = a->src + a->tensor->src_count;
    uint32_t mask = 0;
    for (size_t slot = count; slot-- > 0;)
        mask = mask << 1 | ((params[slot] = a->info->params[slot]) != 0);
    a->tensor->params = params;
    a->tensor->param_mask = mask;
    return true;
}

static bool read_view(NewTensor *a)
{
    const solder_tensor_info *info = a->info;
    if (info->base < 0 || info->base >= a->id)
        return reject(a, "is a view of tensor %d, which is not an earlier tensor", info->base);
    const solder_tensor *base = &a->graph->tensors.at[info->base];
    if (base->flags & SOLDER_VIEW)
        return reject(a, "has tensor %d as its base, which is itself a view", info->base);
    if (info->offset < 0 || info->offset > SOLDER_MAX_BYTES ||
        (a->tensor->bytes > 0 && info->offset + a->tensor->bytes > base->bytes))
        return reject(a,
                      "views %" PRId64 " bytes at offset %" PRId64
                      " of tensor %d, which has %" PRId64 " bytes",
                      a->tensor->bytes, info->offset, info->base, base->bytes);
    a->tensor->base = info->base;
    a->tensor->offset = info->offset;
    return true;
}

static bool read_storage(NewTensor *a)
{
    if (a->info->flags & SOLDER_VIEW && !read_view(a))
        return false;
    if (a->op->flags & SOLDER_OP_IS_VIEW) {
        const solder_tensor *operand = &a->graph->tensors.at[a->src[0]];
        if (a->tensor->base != operand->base)
            return reject(a,
                          "is a %s of tensor %d, so it must be a view with tensor %d as its base",
                          a->op->name, a->src[0], operand->base);
        a->tensor->origin = operand->origin;
    }
    return true;
}

static bool read_address(const NewTensor *a)
{
    const solder_tensor_info *info = a->info;
    if (!(info->flags & SOLDER_PLACED))
        return true;
    if (info->buffer < 0 || info->buffer >= SOLDER_MAX_BUFFERS)
        return reject(a, "is in buffer %d; buffers are 0 to %d", info->buffer,
                      SOLDER_MAX_BUFFERS - 1);
    if (info->address < 0 || info->address > SOLDER_MAX_BYTES || info->padded_bytes < 0 ||
        info->padded_bytes > SOLDER_MAX_BYTES)
        return reject(a, "has an address or padded size outside 0 to 2^56");
    return true;
}

static void classify(NewTensor *a)
{
    solder_tensor *tensor = a->tensor;
    const bool is_view_op = a->op->flags & SOLDER_OP_IS_VIEW;
    if (tensor->op != SOLDER_OP_LEAF && !is_view_op && tensor->bytes > 0 &&
        !(tensor->flags & SOLDER_SKIP))
        tensor->flags |= SOLDER_COMPUTES;
    else
        tensor->reads = tensor->writes = 0;

    const bool fusable =
        tensor->flags & SOLDER_COMPUTES && !(tensor->flags & SOLDER_RESERVED) && !tensor->writes;
    tensor->match_op =
        (is_view_op || fusable) && !a->touches_unknown_type ? tensor->op : SOLDER_OP_LEAF;
}

static void note_writes(solder_graph *graph, const solder_tensor *tensor)
{
    solder_tensor *tensors = graph->tensors.at;
    if (tensor->flags & SOLDER_VIEW)
        tensors[tensor->base].flags |= SOLDER_REWRITTEN;
    for (uint32_t i = 0; tensor->writes >> i; i++)
        if (tensor->writes >> i & 1U)
            tensors[tensors[tensor->src[i]].base].flags |= SOLDER_REWRITTEN;
}

/* Returns NULL if memory runs out. */
static const solder_type_info *keep_type(const NewTensor *a)
{
    if (a->type != &a->unknown_type)
        return a->type;
    solder_type_info type = a->unknown_type;
    type.name = solder_pool_text(&a->graph->pool, type.name);
    return type.name ? solder_pool_copy(&a->graph->pool, &type, sizeof type) : NULL;
}

static const char *keep_op_name(const NewTensor *a)
{
    const solder_tensor_info *info = a->info;
    return a->tensor->op == SOLDER_OP_UNKNOWN && info->op_name
               ? solder_pool_text(&a->graph->pool, info->op_name)
           : a->tensor->op == info->op ? a->op->name
                                       : solder_dialect_op(a->graph->dialect, info->op)->name;
}

static bool store(NewTensor *a)
{
    solder_graph *graph = a->graph;
    const solder_tensor_info *info = a->info;
    solder_tensor *tensor = a->tensor;
    Pool *pool = &graph->pool;
    solder_pool_small(pool, (tensor->src_count + info->param_count) * sizeof(int32_t));
    const TensorDetails details = {
        .name = !info->name            ? ""
                : graph->borrows_names ? info->name
                                       : solder_pool_text(pool, info->name),
        .op_name = keep_op_name(a),
        .type = keep_type(a),
        .host = info->host,
        .address = info->address,
        .padded_bytes = info->padded_bytes > tensor->bytes ? info->padded_bytes : tensor->bytes,
        .buffer = info->buffer,
    };
    if (!details.name || !details.op_name || !details.type)
        return false;

    graph->details.at[graph->details.count++] = details;
    graph->tensors.count++;
    graph->operand_count += tensor->src_count;
    if (tensor->flags & SOLDER_COMPUTES) {
        graph->compute_count++;
        note_writes(graph, tensor);
    }
    return true;
}

/* A tensor is read into the place that it will have, and counts only once it has passed. */
static bool make_room_for_one(solder_graph *graph)
{
    enum { MOST_BYTES = (SOLDER_MAX_OPERANDS + SOLDER_MAX_PARAMS) * sizeof(int32_t) };
    Pool *pool = &graph->pool;
    return RESERVE(pool, &graph->tensors, 1U) && RESERVE(pool, &graph->details, 1U) &&
           (pool->spare_size > MOST_BYTES || solder_pool_refill(pool, MOST_BYTES));
}

solder_status solder_graph_add(solder_graph *graph, const solder_tensor_info *info,
                               solder_error *error)
{
    solder_tensor_info widened;
    info = SOLDER_WIDEN(solder_tensor_info, info, host, &widened);
    if (!info)
        return solder_fail(error, SOLDER_INVALID, "solder_tensor_info.size is not set");
    if (graph->tensors.count >= SOLDER_MAX_TENSORS)
        return solder_fail(error, SOLDER_TOO_LARGE, "the graph is past the limit of %d tensors",
                           SOLDER_MAX_TENSORS);
    if (!make_room_for_one(graph))
        return solder_fail_memory(error);

    const solder_id id = (solder_id)graph->tensors.count;
    NewTensor a = {.graph = graph,
                   .info = info,
                   .error = error,
                   .id = id,
                   .tensor = &graph->tensors.at[id],
                   .src = (void *)graph->pool.spare};
    a.tensor->offset = 0;
    a.tensor->base = a.tensor->origin = id;
    a.tensor->flags = info->flags & HOST_FLAGS;
    a.tensor->op = info->op;
    a.tensor->type = info->type;
    if (!read_op(&a) || !read_shape(&a) || !read_operands(&a) || !read_params(&a) ||
        !read_storage(&a) || !read_address(&a))
        return SOLDER_INVALID;
    classify(&a);
    return store(&a) ? SOLDER_OK : solder_fail_memory(error);
}
