#include "gen/tools/exec/plugin/model.h"

#include "gen/tools/exec/plugin/engine.h"
#include "runtime/base/error.h"

#include <string.h>

bool model_is_leaf(const Model *model, solder_id id)
{
    return model->facts[id].op == SOLDER_OP_LEAF && model->facts[id].base == id;
}

bool model_computes(const Model *model, solder_id id)
{
    return (model->facts[id].flags & SOLDER_COMPUTES) != 0;
}

solder_id model_id(const Model *model, const struct ggml_tensor *tensor)
{
    return (solder_id)(tensor - model->tensors);
}

const char *model_leaf_data(const Model *model, solder_id leaf)
{
    return model->initial[leaf] ? model->initial[leaf] : model->storages[leaf];
}

solder_status model_refuse(const Model *model, solder_id id, const char *fault, solder_error *error)
{
    const TensorDetails *details = &model->graph->details.at[id];
    return solder_fail(error, SOLDER_INVALID, "tensor %d (%s, \"%.100s\"): %s", id,
                       details->op_name, details->name, fault);
}

bool node_is(const struct ggml_tensor *node, const char *names)
{
    const char *name = ggml_op_desc(node);
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (strncmp(name, names, length) == 0 && name[length] == '\0')
            return true;
    }
    return false;
}

bool node_is_matmul(const struct ggml_tensor *node)
{
    return node_is(node, "MUL_MAT MUL_MAT_ID");
}

double node_param(const struct ggml_tensor *node, int slot)
{
    float value;
    memcpy(&value, &node->op_params[slot], sizeof value);
    return value;
}

/* This and the next return what is wrong, or NULL. */
static const char *rebuild_node(Model *model, solder_id id)
{
    const solder_tensor *facts = &model->facts[id];
    struct ggml_tensor *tensor = &model->tensors[id];
    const unsigned slots = GGML_MAX_OP_PARAMS / sizeof(int32_t);
    if (facts->src_count > GGML_MAX_SRC || facts->param_mask >> slots != 0)
        return "it has more operands or params than ggml allows";
    for (unsigned slot = 0; slot < slots; slot++)
        tensor->op_params[slot] = solder_param_int(facts, slot);
    for (size_t i = 0; i < facts->src_count; i++)
        tensor->src[i] = facts->src[i] == SOLDER_NONE ? NULL : &model->tensors[facts->src[i]];
    tensor->flags = engine_abi()->compute_flag;

    if (!solder_abi_set_op(engine_abi(), model->graph->details.at[id].op_name, tensor))
        return "this ggml has no such op";
    /* Its params hold the address of a function in another process. */
    if (node_is(tensor, "CUSTOM MAP_CUSTOM1 MAP_CUSTOM2 MAP_CUSTOM3"))
        return "only the program that built the graph has the code of a custom op";
    if (!ggml_backend_dev_supports_op(ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0), tensor))
        return "ggml's CPU backend does not take these types";
    return NULL;
}

static const char *rebuild(Model *model, solder_id id)
{
    const solder_tensor *facts = &model->facts[id];
    struct ggml_tensor *tensor = &model->tensors[id];
    if (!solder_abi_find_type(engine_abi(), model->graph->details.at[id].type->name, &tensor->type))
        return "this ggml does not have its type";
    for (int axis = 0; axis < GGML_MAX_DIMS; axis++) {
        tensor->ne[axis] = facts->ne[axis];
        tensor->nb[axis] = (size_t)facts->nb[axis];
    }
    return model_computes(model, id) ? rebuild_node(model, id) : NULL;
}

solder_status model_create(Model *model, const solder_graph *graph, Memory *memory,
                           solder_error *error)
{
    const size_t count = graph->tensors.count;
    *model = (Model){.graph = graph,
                     .count = (solder_id)count,
                     .facts = graph->tensors.at,
                     .tensors = solder_pool_zeroed(memory->pool, count, sizeof *model->tensors),
                     .storages = solder_pool_zeroed(memory->pool, count, sizeof(char *)),
                     .initial = solder_pool_zeroed(memory->pool, count, sizeof(char *))};
    if (!model->tensors || !model->storages || !model->initial)
        return solder_fail_memory(error);

    for (solder_id id = 0; id < model->count; id++) {
        const solder_tensor *facts = &model->facts[id];
        const char *fault = rebuild(model, id);
        if (fault)
            return model_refuse(model, id, fault, error);
        if (facts->base == id)
            memory_reserve(memory, &model->storages[id], facts->bytes);
        if (model_is_leaf(model, id) && facts->flags & SOLDER_REWRITTEN)
            memory_reserve(memory, &model->initial[id], facts->bytes);
    }
    return SOLDER_OK;
}

void model_attach(Model *model)
{
    for (solder_id id = 0; id < model->count; id++)
        model->tensors[id].data = model->storages[model->facts[id].base] + model->facts[id].offset;
}
