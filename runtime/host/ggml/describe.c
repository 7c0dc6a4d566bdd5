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
    char (*names)[sizeof((struct ggml_tensor *)0)->name]; /* by id, in the graph's pool; NULL if it
                                                             has no sizes */
    solder_error *error;
} Description;

solder_status solder_describer_init(Describer *describer, const solder_dialect *dialect,
                                    const solder_ggml_options *options, solder_error *error)
{
    *describer = (Describer){.dialect = dialect, .options = options};
    return solder_abi_probe(&describer->abi, error);
}

/* A name has a pair of places, so that two that collide do not keep driving each other out. */
static const KnownName *learn_op(Describer *describer, const char *name, size_t place)
{
    KnownName *known = &describer->ops[describer->ops[place].name ? place ^ 1U : place];
    if (known->name != name)
        *known = (KnownName){name, solder_dialect_find_op(describer->dialect, name)};
    return known;
}

static inline const KnownName *recall_op(Describer *describer, const struct ggml_tensor *node)
{
    const char *name = ggml_op_desc(node);
    const size_t place = (size_t)((uint64_t)(uintptr_t)name * 0x9e3779b97f4a7c15U >> 56);
    const KnownName *known = &describer->ops[place];
    return known->name == name ? known : learn_op(describer, name, place);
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
    return op >= SOLDER_OP_FIRST &&
           describer->dialect->ops[op - SOLDER_OP_FIRST].flags & SOLDER_OP_IS_VIEW;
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
    _Static_assert(PAIRS == 8, "struct ggml_tensor has another number of params");
    uint64_t p[PAIRS];
    memcpy(p, node->op_params, sizeof p);
    return p[2] | p[3] | p[4] | p[5] | p[6] | p[7] ? 2 * PAIRS : p[1] ? 4 : p[0] ? 2 : 0;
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

/* Sets all of `info` that the last tensor may have left otherwise, which is less than all of it. */
static void describe_as_leaf(Description *d, const IndexedTensor *entry, solder_tensor_info *info)
{
    const GgmlAbi *abi = &d->describer->abi;
    struct ggml_tensor *tensor = entry->tensor;
    const KnownName type = recall_type(d->describer, tensor->type);
    info->op = SOLDER_OP_LEAF;
    info->type = type.number;
    info->flags = (tensor->flags & abi->input_flag ? SOLDER_INPUT : 0U) |
                  (entry->base != SOLDER_NONE ? SOLDER_VIEW : 0U);
    info->ne = tensor->ne;
    info->src_count = info->param_count = 0;
    info->base = entry->base;
    info->buffer = 0;
    info->offset = info->address = info->padded_bytes = 0;
    info->name = tensor->name;
    info->host = tensor;
    if (info->type == SOLDER_TYPE_UNKNOWN) {
        info->type_name = type.name;
        info->block_elements = ggml_blck_size(tensor->type);
        info->block_bytes = (int64_t)ggml_type_size(tensor->type);
    }
}

static void describe_bytes(Description *d, solder_id id, solder_tensor_info *info, int64_t *nb)
{
    const struct ggml_tensor *tensor = d->index->entries.at[id].tensor;
    for (size_t i = 0; i < GGML_MAX_DIMS; i++)
        nb[i] = (int64_t)tensor->nb[i];
    info->name = memcpy(d->names[id], tensor->name, sizeof tensor->name);
    if (tensor->flags & d->describer->abi.output_flag)
        info->flags |= SOLDER_OUTPUT;
    if (tensor->view_src)
        info->offset = solder_offset_in_base(tensor);
    else if (tensor->data)
        describe_address(d, tensor, info);
}

static solder_status describe_members(Description *d)
{
    int64_t nb[GGML_MAX_DIMS] = {0};
    solder_tensor_info info = {.size = sizeof info, .rank = GGML_MAX_DIMS, .nb = nb};
    solder_status status = SOLDER_OK;
    for (solder_id id = 0; (uint32_t)id < d->index->entries.count && status == SOLDER_OK; id++) {
        const IndexedTensor *entry = &d->index->entries.at[id];
        describe_as_leaf(d, entry, &info);
        if (entry->node != NOT_A_NODE && entry->tensor->op != GGML_OP_NONE)
            describe_node(d, id, &info);
        if (d->names)
            describe_bytes(d, id, &info, nb);
        status = add_or_disown(d, &info);
    }
    return status;
}

/* A graph with no sizes does not outlast its tensors, so it can use their names. */
static bool open_description(Description *d, bool sized)
{
    solder_graph *graph = d->graph;
    const uint32_t count = d->index->entries.count;
    graph->sizeless = !sized;
    graph->borrows_names = true;
    d->names = sized ? solder_pool_alloc(&graph->pool, count, sizeof *d->names) : NULL;
    return RESERVE(&graph->pool, &graph->tensors, count) &&
           RESERVE(&graph->pool, &graph->details, count) &&
           (!sized || (d->names && solder_spaces_find(&d->spaces, &d->pool, d->index)));
}

solder_status solder_describe(Describer *describer, struct ggml_cgraph *graph,
                              const TensorIndex *index, const char *name, bool sized,
                              solder_graph **described, solder_error *error)
{
    const solder_allocator *allocator = describer->options->allocator;
    Description d = {describer, graph, index, .pool = solder_pool(allocator), .error = error};
    d.graph = solder_graph_create(describer->dialect, name, describer->abi.release, allocator);
    const solder_status status =
        d.graph && open_description(&d, sized) ? describe_members(&d) : solder_fail_memory(error);
    if (d.graph)
        d.graph->borrows_names = false;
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
