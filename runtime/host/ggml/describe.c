#include "runtime/host/ggml/describe.h"

#include "runtime/base/error.h"
#include "runtime/graph/graph.h"
#include "runtime/host/ggml/spaces.h"

typedef struct {
    Describer *describer;
    struct ggml_cgraph *source;
    const TensorIndex *index;
    solder_graph *graph;
    Pool pool;
    Spaces spaces;
    solder_error *error;
} Description;

solder_status solder_describer_init(Describer *describer, const solder_dialect *dialect,
                                    const solder_ggml_options *options, solder_error *error)
{
    *describer = (Describer){.dialect = dialect, .options = options};
    return solder_abi_probe(&describer->abi, error);
}

static const KnownName *recall_op(Describer *describer, const struct ggml_tensor *node)
{
    const char *name = ggml_op_desc(node);
    KnownName *known = &describer->ops[(uint64_t)(uintptr_t)name * 0x9e3779b97f4a7c15U >> 56];
    if (known->name != name)
        *known = (KnownName){name, solder_dialect_find_op(describer->dialect, name)};
    return known;
}

static KnownName recall_type(Describer *describer, enum ggml_type type)
{
    const bool has_place = (size_t)type < REMEMBERED_NAMES;
    if (has_place && describer->types[type].name)
        return describer->types[type];
    const char *name = ggml_type_name(type);
    const KnownName known = {name, solder_dialect_find_type(describer->dialect, name)};
    if (has_place)
        describer->types[type] = known;
    return known;
}

solder_op solder_op_of_node(Describer *describer, const struct ggml_tensor *node)
{
    return recall_op(describer, node)->number;
}

static bool is_view_op(const Describer *describer, solder_op op)
{
    return solder_dialect_op(describer->dialect, op)->flags & SOLDER_OP_IS_VIEW;
}

/* Nothing reads it, so it is in the graph for the host's sake, whether flagged or not. */
static bool is_last_result(const Description *d, solder_id id)
{
    const IndexedTensor *entry = &d->index->entries.at[id];
    const IndexedTensor *owner =
        entry->base == SOLDER_NONE ? entry : &d->index->entries.at[entry->base];
    return entry->uses == (entry->src[1] == id) && !ggml_is_empty(entry->tensor) &&
           owner->node != NOT_A_NODE && owner->tensor->op != GGML_OP_NONE;
}

/* In the whole graph, of which this may be a slice. Negative if nobody knows. */
static int32_t count_all_uses(const Description *d, const IndexedTensor *entry)
{
    const solder_ggml_options *options = d->describer->options;
    if (options->use_count)
        return options->use_count(options->host, d->source, entry->node);
    return d->index->sliced ? USES_UNKNOWN : entry->uses;
}

static bool is_reserved(const Description *d, const IndexedTensor *entry)
{
    const solder_ggml_options *options = d->describer->options;
    return options->reserved && options->reserved(options->host, entry->tensor);
}

static uint32_t node_flags(const Description *d, solder_id id, solder_op op)
{
    const IndexedTensor *entry = &d->index->entries.at[id];
    const bool runs = solder_abi_runs(&d->describer->abi, entry->tensor);
    const bool is_view = is_view_op(d->describer, op);
    const int32_t uses = count_all_uses(d, entry);
    uint32_t flags = runs || is_view ? 0 : SOLDER_SKIP;
    if ((uses >= 0 && uses != entry->uses) || (runs && is_last_result(d, id)))
        flags |= SOLDER_OUTPUT;
    if (runs && !is_view && (uses < 0 || is_reserved(d, entry)))
        flags |= SOLDER_RESERVED;
    return flags;
}

/* Enough to take in the last that is not zero. Few ops have more than two. */
static size_t count_params(const struct ggml_tensor *node)
{
    enum { PAIRS = GGML_MAX_OP_PARAMS / sizeof(uint64_t) };
    uint64_t pairs[PAIRS], later = 0;
    memcpy(pairs, node->op_params, sizeof pairs);
    for (size_t i = 2; i < PAIRS; i++)
        later |= pairs[i];
    return later ? 2 * PAIRS : pairs[1] ? 4 : pairs[0] ? 2 : 0;
}

static void describe_node(const Description *d, solder_id id, solder_tensor_info *info)
{
    const IndexedTensor *entry = &d->index->entries.at[id];
    const KnownName *op = recall_op(d->describer, entry->tensor);
    info->op = op->number;
    info->op_name = op->name;
    info->src = entry->src;
    info->src_count = (size_t)entry->operands;
    if (d->graph->sizeless) {
        const bool hides_readers = d->index->sliced && !d->describer->options->use_count;
        if (!is_view_op(d->describer, info->op) && (hides_readers || is_reserved(d, entry)))
            info->flags |= SOLDER_RESERVED;
        return;
    }
    info->flags |= node_flags(d, id, info->op);
    info->params = entry->tensor->op_params;
    info->param_count = count_params(entry->tensor);
}

static void describe_address(Description *d, const struct ggml_tensor *tensor,
                             solder_tensor_info *info)
{
    const Space *space = solder_space_of(&d->spaces, tensor);
    info->flags |= SOLDER_PLACED;
    info->buffer = space->number;
    info->address = (int64_t)((uintptr_t)tensor->data - space->start);
    if (tensor->buffer)
        info->padded_bytes = (int64_t)ggml_backend_buffer_get_alloc_size(tensor->buffer, tensor);
}

/* An op whose operands are not as the table says is another op under an old name. */
static solder_status add_or_disown(Description *d, solder_tensor_info *info)
{
    const solder_status status = solder_graph_add(d->graph, info, d->error);
    if (status != SOLDER_INVALID || info->op < SOLDER_OP_FIRST ||
        is_view_op(d->describer, info->op))
        return status;
    info->op = SOLDER_OP_UNKNOWN;
    return solder_graph_add(d->graph, info, NULL) == SOLDER_OK ? SOLDER_OK : status;
}

static solder_status describe_member(Description *d, solder_id id)
{
    Describer *describer = d->describer;
    const IndexedTensor *entry = &d->index->entries.at[id];
    struct ggml_tensor *tensor = entry->tensor;
    const KnownName type = recall_type(describer, tensor->type);
    int64_t nb[GGML_MAX_DIMS];
    for (size_t i = 0; i < GGML_MAX_DIMS; i++)
        nb[i] = (int64_t)tensor->nb[i];
    solder_tensor_info info = {
        .size = sizeof info,
        .type = type.number,
        .flags = (tensor->flags & describer->abi.input_flag ? SOLDER_INPUT : 0U) |
                 (tensor->flags & describer->abi.output_flag ? SOLDER_OUTPUT : 0U) |
                 (entry->base != SOLDER_NONE ? SOLDER_VIEW : 0U),
        .rank = GGML_MAX_DIMS,
        .ne = tensor->ne,
        .nb = nb,
        .base = entry->base,
        .offset = solder_offset_in_base(tensor),
        .name = tensor->name,
        .host = tensor,
    };
    if (info.type == SOLDER_TYPE_UNKNOWN) {
        info.type_name = type.name;
        info.block_elements = ggml_blck_size(tensor->type);
        info.block_bytes = (int64_t)ggml_type_size(tensor->type);
    }
    if (entry->node != NOT_A_NODE && tensor->op != GGML_OP_NONE)
        describe_node(d, id, &info);
    if (d->graph->sizeless) {
        info.flags &= ~(uint32_t)SOLDER_OUTPUT;
        info.offset = 0;
    } else if (!tensor->view_src && tensor->data)
        describe_address(d, tensor, &info);
    return add_or_disown(d, &info);
}

static bool open_description(Description *d, bool sized)
{
    solder_graph *graph = d->graph;
    graph->sizeless = !sized;
    return RESERVE(&graph->pool, &graph->tensors, d->index->entries.count) &&
           RESERVE(&graph->pool, &graph->details, d->index->entries.count) &&
           (graph->sizeless || solder_spaces_find(&d->spaces, &d->pool, d->index));
}

solder_status solder_describe(Describer *describer, struct ggml_cgraph *graph,
                              const TensorIndex *index, const char *name, bool sized,
                              solder_graph **described, solder_error *error)
{
    const solder_allocator *allocator = describer->options->allocator;
    Description d = {describer, graph, index, .pool = solder_pool(allocator), .error = error};
    d.graph = solder_graph_create(describer->dialect, name, describer->abi.release, allocator);
    solder_status status =
        d.graph && open_description(&d, sized) ? SOLDER_OK : solder_fail_memory(error);
    for (uint32_t id = 0; id < index->entries.count && status == SOLDER_OK; id++)
        status = describe_member(&d, (solder_id)id);
    solder_pool_release(&d.pool);
    if (status != SOLDER_OK)
        solder_graph_destroy(d.graph);
    *described = status == SOLDER_OK ? d.graph : NULL;
    return status;
}

solder_graph *solder_describe_blindly(Describer *describer, struct ggml_cgraph *graph)
{
    const solder_dialect *dialect = describer->dialect;
    solder_graph *chain = solder_graph_create(dialect, "", 0, describer->options->allocator);
    solder_id previous = SOLDER_NONE;
    for (int i = 0; chain && i < ggml_graph_n_nodes(graph); i++) {
        struct ggml_tensor *node = ggml_graph_node(graph, i);
        if (node->op == GGML_OP_NONE || !solder_abi_runs(&describer->abi, node) ||
            ggml_is_empty(node) || is_view_op(describer, solder_op_of_node(describer, node)))
            continue;
        const solder_tensor_info info = {.size = sizeof info,
                                         .op = SOLDER_OP_UNKNOWN,
                                         .rank = 1,
                                         .ne = &dialect->types[0].block_elements,
                                         .src = &previous,
                                         .src_count = 1,
                                         .name = node->name,
                                         .op_name = ggml_op_desc(node),
                                         .host = node};
        if (solder_graph_add(chain, &info, NULL) != SOLDER_OK) {
            solder_graph_destroy(chain);
            return NULL;
        }
        previous++;
    }
    return chain;
}
