#include "runtime/host/ggml/describe.h"

#include "runtime/graph/admit.h"
#include "runtime/graph/release.h"
#include "runtime/graph/window.h"
#include "runtime/host/ggml/spaces.h"

/* What a graph must own if it is to outlast the index and ggml's tensors. */
typedef struct {
    solder_id src[GGML_MAX_SRC];
    char name[sizeof((struct ggml_tensor *)0)->name];
} TensorCopy;

typedef struct {
    Describer *describer;
    struct ggml_cgraph *source;
    const TensorIndex *index;
    solder_graph *graph;
    Spaces *spaces;
    TensorCopy *copies;    /* by id, in the graph's pool; NULL if it has no sizes */
    const char *leaf_name; /* of that op */
    solder_error *error;
} Description;

/* A tensor, and the place that it will have in the graph. */
typedef struct {
    solder_id id;
    const IndexedTensor *entry;
    solder_tensor *tensor;
    TensorDetails *details;
} Member;

solder_status solder_describer_init(Describer *describer, const solder_dialect *dialect,
                                    const solder_ggml_options *options, solder_error *error)
{
    *describer = (Describer){.dialect = dialect, .options = options};
    return solder_abi_probe(&describer->abi, error);
}

/* ---- Ops and types ---- */

/* A name has a pair of places, so that two that collide do not keep driving each other out. */
static const KnownOp *learn_op(Describer *describer, const char *name, size_t place)
{
    static const solder_id all_there[GGML_MAX_SRC] = {0};
    const solder_dialect *dialect = describer->dialect;
    KnownOp *known = &describer->ops[describer->ops[place].name ? place ^ 1U : place];
    if (known->name == name)
        return known;
    solder_op op = solder_dialect_find_op(dialect, name);
    if (solder_dialect_op(dialect, op)->operand_count > GGML_MAX_SRC)
        op = SOLDER_OP_UNKNOWN;
    *known = (KnownOp){
        name, solder_dialect_op(dialect, op), op,
        op != SOLDER_OP_UNKNOWN &&
            solder_release_has_node(dialect, describer->abi.release, op, all_there, GGML_MAX_SRC)};
    return known;
}

static inline const KnownOp *recall_op(Describer *describer, const struct ggml_tensor *node)
{
    const char *name = ggml_op_desc(node);
    const size_t place = (size_t)((uint64_t)(uintptr_t)name * 0x9e3779b97f4a7c15U >> 56);
    const KnownOp *known = &describer->ops[place];
    return known->name == name ? known : learn_op(describer, name, place);
}

solder_op solder_op_of_node(Describer *describer, const struct ggml_tensor *node)
{
    return recall_op(describer, node)->number;
}

static const KnownType *recall_type(Describer *describer, enum ggml_type type)
{
    KnownType *known = &describer->types[(unsigned)type % REMEMBERED_NAMES];
    if (known->key != (unsigned)type + 1) {
        const solder_dialect *dialect = describer->dialect;
        known->key = (unsigned)type + 1;
        known->number = solder_dialect_find_type(dialect, ggml_type_name(type));
        known->info = known->number == SOLDER_TYPE_UNKNOWN ? NULL : &dialect->types[known->number];
    }
    return known;
}

/* ---- Flags ---- */

/* Nothing reads it, so it is in the graph for the host's sake, whether flagged or not. */
static bool is_last_result(const Description *d, const IndexedTensor *entry, solder_id id)
{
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

static uint32_t node_flags(const Description *d, const IndexedTensor *entry, solder_id id,
                           bool is_view)
{
    const bool runs = solder_abi_runs(&d->describer->abi, entry->tensor);
    const int32_t uses = count_all_uses(d, entry);
    uint32_t flags = runs || is_view ? 0 : SOLDER_SKIP;
    if ((uses >= 0 && uses != entry->uses) || (runs && is_last_result(d, entry, id)))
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

/* ---- Tensors ---- */

static solder_status describe_as_leaf(const Description *d, const Member *m)
{
    struct ggml_tensor *source = m->entry->tensor;
    const KnownType *type = recall_type(d->describer, source->type);
    const bool is_view = m->entry->base != SOLDER_NONE;
    solder_tensor *tensor = m->tensor;
    tensor->op = SOLDER_OP_LEAF;
    tensor->type = type->number;
    tensor->flags = (source->flags & d->describer->abi.input_flag ? SOLDER_INPUT : 0U) |
                    (is_view ? SOLDER_VIEW : 0U);
    tensor->base = is_view ? m->entry->base : m->id;
    tensor->offset = 0;
    tensor->src = m->entry->src;
    tensor->src_count = 0;
    solder_graph_keep_params(d->graph, tensor, NULL, 0);
    *m->details = (TensorDetails){source->name, d->leaf_name, type->info, .host = source};
    if (type->info)
        return SOLDER_OK;
    const solder_type_info own = {ggml_type_name(source->type), ggml_blck_size(source->type),
                                  (int64_t)ggml_type_size(source->type)};
    return solder_graph_keep_type(d->graph, m->id, own, d->error);
}

static void disown_op(const Description *d, solder_id id)
{
    const IndexedTensor *entry = &d->index->entries.at[id];
    d->graph->tensors.at[id].op = SOLDER_OP_UNKNOWN;
    d->graph->tensors.at[id].src_count = (uint16_t)entry->operands;
    d->graph->details.at[id].op_name = ggml_op_desc(entry->tensor);
}

/* Returns false if memory runs out. */
static bool describe_node(const Description *d, const Member *m)
{
    const IndexedTensor *entry = m->entry;
    const KnownOp *op = recall_op(d->describer, entry->tensor);
    const bool is_view = op->info->flags & SOLDER_OP_IS_VIEW;
    solder_tensor *tensor = m->tensor;
    m->details->op_name = op->info->name;
    tensor->op = op->number;
    tensor->src_count = (uint16_t)entry->operands;
    if (!op->is_settled && (op->number == SOLDER_OP_UNKNOWN ||
                            !solder_release_has_node(d->graph->dialect, d->graph->release,
                                                     op->number, entry->src, GGML_MAX_SRC)))
        disown_op(d, m->id);
    if (d->copies) {
        tensor->flags |= node_flags(d, entry, m->id, is_view);
        return solder_graph_keep_params(d->graph, tensor, entry->tensor->op_params,
                                        count_params(entry->tensor));
    }
    const bool hides_readers = d->index->sliced && !d->describer->options->use_count;
    if (!is_view && (hides_readers || is_reserved(d, entry)))
        tensor->flags |= SOLDER_RESERVED;
    return true;
}

static void describe_address(const Description *d, const Member *m)
{
    const struct ggml_tensor *source = m->entry->tensor;
    const Space *space = solder_space_of(d->spaces, source);
    m->tensor->flags |= SOLDER_PLACED;
    m->details->buffer = space->number;
    m->details->address = (int64_t)((uintptr_t)source->data - space->start);
    if (source->buffer)
        m->details->padded_bytes =
            (int64_t)ggml_backend_buffer_get_alloc_size(source->buffer, source);
}

static solder_status describe_bytes(const Description *d, const Member *m)
{
    const struct ggml_tensor *source = m->entry->tensor;
    TensorCopy *copy = &d->copies[m->id];
    m->tensor->src = memcpy(copy->src, m->entry->src, sizeof copy->src);
    m->details->name = memcpy(copy->name, source->name, sizeof copy->name);
    if (source->flags & d->describer->abi.output_flag)
        m->tensor->flags |= SOLDER_OUTPUT;
    if (source->view_src)
        m->tensor->offset = solder_offset_in_base(source);
    else if (source->data)
        describe_address(d, m);

    int64_t nb[GGML_MAX_DIMS];
    for (size_t i = 0; i < GGML_MAX_DIMS; i++)
        nb[i] = (int64_t)source->nb[i];
    if (solder_window_measure_packed(m->tensor, m->details->type, source->ne, nb))
        return SOLDER_OK;
    const char *fault =
        solder_window_measure(m->tensor, m->details->type, source->ne, nb, GGML_MAX_DIMS);
    return fault ? solder_graph_reject(d->graph, m->id, d->error, "%s", fault) : SOLDER_OK;
}

static solder_status describe_member(const Description *d, const Member *m)
{
    const solder_status status = describe_as_leaf(d, m);
    if (status != SOLDER_OK)
        return status;
    const bool is_node = m->entry->node != NOT_A_NODE && m->entry->tensor->op != GGML_OP_NONE;
    if (is_node && !describe_node(d, m))
        return solder_fail_memory(d->error);
    if (d->copies)
        return describe_bytes(d, m);
    solder_window_forget_size(m->tensor);
    return SOLDER_OK;
}

/* ---- Graphs ---- */

/* An op whose operands are not as the table says is another op under an old name. */
static solder_status admit_or_disown(const Description *d, solder_id end)
{
    solder_graph *graph = d->graph;
    while (solder_graph_admit(graph, end, d->error) != SOLDER_OK) {
        const solder_id id = (solder_id)graph->tensors.count;
        const solder_op op = graph->tensors.at[id].op;
        if (op < SOLDER_OP_FIRST ||
            solder_dialect_op(graph->dialect, op)->flags & SOLDER_OP_IS_VIEW)
            return SOLDER_INVALID;
        disown_op(d, id);
        if (solder_graph_admit(graph, id + 1, NULL) != SOLDER_OK)
            return SOLDER_INVALID;
    }
    return SOLDER_OK;
}

static solder_status describe_members(const Description *d)
{
    const solder_id count = (solder_id)d->index->entries.count;
    solder_status status = solder_graph_reserve(d->graph, (uint32_t)count, d->error);
    Member m = {0, d->index->entries.at, d->graph->tensors.at, d->graph->details.at};
    if (status != SOLDER_OK)
        return status;
    for (; m.id < count; m.id++, m.entry++, m.tensor++, m.details++) {
        status = describe_member(d, &m);
        if (status != SOLDER_OK)
            return status;
    }
    return admit_or_disown(d, count);
}

solder_status solder_describe(Describer *describer, struct ggml_cgraph *graph,
                              const TensorIndex *index, const char *name, bool sized,
                              solder_graph **described, solder_error *error)
{
    const solder_allocator *allocator = describer->options->allocator;
    solder_graph *made =
        solder_graph_create(describer->dialect, name, describer->abi.release, allocator);
    Pool pool = solder_pool(allocator);
    Spaces spaces;
    const char *leaf_name = solder_dialect_op(describer->dialect, SOLDER_OP_LEAF)->name;
    Description d = {describer, graph, index, made, &spaces, NULL, leaf_name, error};
    if (made)
        made->sizeless = !sized;
    if (made && sized)
        d.copies = solder_pool_alloc(&made->pool, index->entries.count, sizeof *d.copies);
    const bool is_open =
        made && (!sized || (d.copies && solder_spaces_find(&spaces, &pool, index)));
    const solder_status status = is_open ? describe_members(&d) : solder_fail_memory(error);
    solder_pool_release(&pool);
    if (status != SOLDER_OK)
        solder_graph_destroy(made);
    *described = status == SOLDER_OK ? made : NULL;
    return status;
}

/* Returns false if memory runs out. */
static bool lengthen_chain(solder_graph *chain, struct ggml_tensor *node)
{
    const solder_id id = (solder_id)chain->tensors.count, previous = id - 1;
    const solder_type_info *type = &chain->dialect->types[0];
    const solder_id *src = solder_pool_copy(&chain->pool, &previous, sizeof previous);
    const char *name = solder_pool_text(&chain->pool, node->name);
    if (!src || !name || solder_graph_reserve(chain, 1, NULL) != SOLDER_OK)
        return false;
    solder_tensor *tensor = &chain->tensors.at[id];
    *tensor = (solder_tensor){.src = src, .base = id, .op = SOLDER_OP_UNKNOWN, .src_count = id > 0};
    chain->details.at[id] = (TensorDetails){name, ggml_op_desc(node), type, .host = node};
    solder_graph_keep_params(chain, tensor, NULL, 0);
    solder_window_measure(tensor, type, &type->block_elements, NULL, 1);
    return solder_graph_admit(chain, id + 1, NULL) == SOLDER_OK;
}

solder_graph *solder_describe_blindly(Describer *describer, struct ggml_cgraph *graph)
{
    solder_graph *chain =
        solder_graph_create(describer->dialect, "", 0, describer->options->allocator);
    for (int i = 0; chain && i < ggml_graph_n_nodes(graph); i++) {
        struct ggml_tensor *node = ggml_graph_node(graph, i);
        if (node->op == GGML_OP_NONE || !solder_abi_runs(&describer->abi, node) ||
            ggml_is_empty(node) || recall_op(describer, node)->info->flags & SOLDER_OP_IS_VIEW)
            continue;
        if (!lengthen_chain(chain, node)) {
            solder_graph_destroy(chain);
            return NULL;
        }
    }
    return chain;
}
