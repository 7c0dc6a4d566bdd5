#include "runtime/testing/draft.h"

#include <solder/testing.h>

bool solder_draft_open(Draft *draft, const solder_graph *original, Pool *pool)
{
    draft->original = original;
    draft->tensors =
        solder_pool_alloc(pool, original->tensors.count + MAX_ADDED, sizeof(DraftTensor));
    if (draft->tensors)
        solder_draft_reset(draft);
    return draft->tensors != NULL;
}

void solder_draft_reset(Draft *draft)
{
    draft->count = draft->original->tensors.count;
    for (size_t id = 0; id < draft->count; id++) {
        DraftTensor *tensor = &draft->tensors[id];
        *tensor = (DraftTensor){.info.size = sizeof tensor->info};
        solder_graph_get(draft->original, (solder_id)id, &tensor->info);
        tensor->info.flags &= ~(uint32_t)SOLDER_PLACED;
        memcpy(tensor->ne, tensor->info.ne, sizeof tensor->ne);
        memcpy(tensor->nb, tensor->info.nb, sizeof tensor->nb);
        for (size_t i = 0; i < tensor->info.src_count; i++)
            tensor->src[i] = tensor->info.src[i];
        for (size_t slot = 0; slot < tensor->info.param_count; slot++)
            tensor->params[slot] = tensor->info.params[slot];
    }
}

/* The new node is the same window as `like`. */
static DraftTensor *add_node(Draft *draft, const char *name, solder_id after, solder_id like)
{
    const DraftTensor *model = &draft->tensors[like];
    DraftTensor *node = &draft->tensors[draft->count++];
    *node = (DraftTensor){.info = model->info, .after = after};
    node->info.name = name;
    node->info.op = SOLDER_OP_UNKNOWN;
    node->info.op_name = "write";
    node->info.flags = SOLDER_VIEW | SOLDER_RESERVED;
    node->info.src_count = 0;
    memcpy(node->ne, model->ne, sizeof node->ne);
    memcpy(node->nb, model->nb, sizeof node->nb);
    return node;
}

/* Gives the node the table's first op that has just these flags and only reads its operands. */
static DraftTensor *apply_op(const Draft *draft, DraftTensor *node, uint32_t flags,
                             solder_id operand)
{
    const solder_dialect *dialect = draft->original->dialect;
    for (size_t i = 0; i < dialect->op_count; i++) {
        const solder_op_info *op = &dialect->ops[i];
        if (op->flags != flags || op->operand_count == 0 || op->destination || op->written)
            continue;
        node->info.op = (solder_op)(SOLDER_OP_FIRST + i);
        while (node->info.src_count < op->operand_count)
            node->src[node->info.src_count++] = operand;
        return node;
    }
    return NULL;
}

DraftTensor *solder_draft_reader(Draft *draft, solder_id after, solder_id operand, solder_id into)
{
    DraftTensor *node = add_node(draft, "reader", after, into == SOLDER_NONE ? operand : into);
    if (into == SOLDER_NONE)
        node->info.flags = SOLDER_RESERVED | SOLDER_OUTPUT;
    return apply_op(draft, node, 0, operand);
}

DraftTensor *solder_draft_view(Draft *draft, solder_id after, solder_id operand)
{
    return apply_op(draft, add_node(draft, "window", after, operand), SOLDER_OP_IS_VIEW, operand);
}

DraftTensor *solder_draft_writer(Draft *draft, solder_id after, solder_id into)
{
    return add_node(draft, "writer", after, into);
}

static bool rescale(int64_t *bytes, const solder_type_info *from, const solder_type_info *to)
{
    const int64_t elements = *bytes / from->block_bytes * from->block_elements;
    if (*bytes % from->block_bytes != 0 || elements % to->block_elements != 0)
        return false;
    *bytes = elements / to->block_elements * to->block_bytes;
    return true;
}

bool solder_draft_retype(Draft *draft, solder_id storage, solder_type type)
{
    const solder_type_info *types = draft->original->dialect->types;
    for (size_t id = 0; id < draft->count; id++) {
        DraftTensor *tensor = &draft->tensors[id];
        if (tensor->info.base != storage)
            continue;
        if (tensor->info.type == SOLDER_TYPE_UNKNOWN)
            return false;
        const solder_type_info *old = &types[tensor->info.type];
        const bool packed = tensor->nb[0] == old->block_bytes;
        for (int axis = packed ? 1 : 0; axis < SOLDER_MAX_RANK; axis++)
            if (!rescale(&tensor->nb[axis], old, &types[type]))
                return false;
        if (!rescale(&tensor->info.offset, old, &types[type]))
            return false;
        if (packed)
            tensor->nb[0] = types[type].block_bytes;
        tensor->info.type = type;
    }
    return true;
}

void solder_draft_spread(Draft *draft)
{
    int64_t largest = 0;
    for (size_t id = 0; id < draft->count; id++)
        if (draft->original->tensors.at[id].bytes > largest)
            largest = draft->original->tensors.at[id].bytes;
    for (size_t id = 0; id < draft->count; id++) {
        solder_tensor_info *info = &draft->tensors[id].info;
        info->flags |= info->flags & SOLDER_VIEW ? 0 : SOLDER_PLACED;
        info->buffer = 0;
        info->address = (int64_t)id * 2 * largest;
    }
}

static solder_status build_tensor(const Draft *draft, DraftTensor *tensor, solder_graph *graph)
{
    solder_id src[SOLDER_MAX_OPERANDS];
    solder_tensor_info info = tensor->info;
    tensor->built = (solder_id)solder_graph_count(graph);
    for (size_t i = 0; i < info.src_count; i++)
        src[i] = tensor->src[i] == SOLDER_NONE ? SOLDER_NONE : draft->tensors[tensor->src[i]].built;
    info.ne = tensor->ne;
    info.nb = tensor->nb;
    info.src = src;
    info.params = tensor->params;
    info.param_count = SOLDER_MAX_PARAMS;
    info.base = draft->tensors[info.base].built;
    info.padded_bytes = 0;
    return solder_graph_add(graph, &info, NULL);
}

solder_status solder_draft_build(Draft *draft, solder_graph **graph)
{
    const solder_graph *original = draft->original;
    *graph = solder_graph_create(original->dialect, original->name, original->release, NULL);
    solder_status status = *graph ? SOLDER_OK : SOLDER_NO_MEMORY;
    for (size_t id = 0; id < original->tensors.count && status == SOLDER_OK; id++) {
        status = build_tensor(draft, &draft->tensors[id], *graph);
        for (size_t added = original->tensors.count; added < draft->count; added++)
            if (status == SOLDER_OK && (size_t)draft->tensors[added].after == id)
                status = build_tensor(draft, &draft->tensors[added], *graph);
    }
    if (status != SOLDER_OK) {
        solder_graph_destroy(*graph);
        *graph = NULL;
    }
    return status;
}

int32_t solder_test_float(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
