#include "tests/runtime/host/ggml/rebuild.h"

#include <assert.h>
#include <solder/json.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

solder_graph *read_graph_file(const char *path, const solder_dialect *dialect)
{
    solder_graph *graph = NULL;
    FILE *file = fopen(path, "rb");
    if (file) {
        solder_json_read_graph(file, dialect, NULL, &graph, NULL);
        fclose(file);
    }
    return graph;
}

static _Noreturn void refuse(const char *kind, const char *name)
{
    fprintf(stderr, "the graph has the %s %s, which this ggml lacks\n", kind, name);
    exit(EXIT_FAILURE);
}

static enum ggml_type find_type(const char *name)
{
    for (enum ggml_type type = GGML_TYPE_F32; type < GGML_TYPE_COUNT; type++)
        if (ggml_type_name(type) && strcmp(ggml_type_name(type), name) == 0)
            return type;
    refuse("type", name);
}

/* For an activation, the params already say which. */
static enum ggml_op find_op(const char *name, uint32_t activation)
{
    for (enum ggml_op op = GGML_OP_NONE; op < GGML_OP_COUNT; op++)
        if (strcasecmp(ggml_op_name(op), name) == 0)
            return op;
    if (activation < GGML_UNARY_OP_COUNT &&
        strcasecmp(ggml_unary_op_name((enum ggml_unary_op)activation), name) == 0)
        return GGML_OP_UNARY;
    if (activation < GGML_GLU_OP_COUNT &&
        strcasecmp(ggml_glu_op_name((enum ggml_glu_op)activation), name) == 0)
        return GGML_OP_GLU;
    refuse("op", name);
}

/* The saved graph's buffers lie this far apart. */
#define BUFFER_BYTES ((uintptr_t)1 << 40)

static void *address_in(int32_t buffer, int64_t offset)
{
    const uintptr_t address = (uintptr_t)(buffer + 1) * BUFFER_BYTES + (uintptr_t)offset;
    void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

static void copy_tensor(Rebuilt *rebuilt, struct ggml_tensor **made, solder_id id,
                        const solder_tensor_info *info)
{
    struct ggml_tensor *tensor = made[id];
    for (size_t i = 0; i < GGML_MAX_DIMS; i++) {
        tensor->ne[i] = info->ne[i];
        tensor->nb[i] = (size_t)info->nb[i];
    }
    for (size_t i = 0; i < info->param_count; i++)
        tensor->op_params[i] = info->params[i];
    for (size_t i = 0; i < info->src_count; i++)
        tensor->src[i] = info->src[i] == SOLDER_NONE ? NULL : made[info->src[i]];
    tensor->op = find_op(info->op_name, (uint32_t)tensor->op_params[0]);
    ggml_set_name(tensor, info->name);
    tensor->flags = (info->flags & SOLDER_INPUT ? GGML_TENSOR_FLAG_INPUT : 0) |
                    (info->flags & SOLDER_OUTPUT ? GGML_TENSOR_FLAG_OUTPUT : 0);
    if (info->flags & SOLDER_VIEW) {
        tensor->view_src = made[info->base];
        tensor->view_offs = (size_t)info->offset;
    } else if (info->op == SOLDER_OP_LEAF && !(info->flags & SOLDER_INPUT)) {
        assert(info->buffer < MOST_BUFFERS);
        ggml_backend_buffer_t *buffer = &rebuilt->buffers[info->buffer];
        if (!*buffer)
            *buffer = ggml_backend_cpu_buffer_from_ptr(address_in(info->buffer, 0), BUFFER_BYTES);
        tensor->buffer = *buffer;
        tensor->data = address_in(info->buffer, info->address);
    }
}

void rebuild_in_place(Rebuilt *rebuilt, const solder_graph *source)
{
    const size_t count = solder_graph_count(source);
    ggml_reset(rebuilt->context);
    rebuilt->graph = ggml_new_graph_custom(rebuilt->context, count, false);
    struct ggml_tensor **made = calloc(count, sizeof *made);
    for (solder_id id = 0; id < (solder_id)count; id++) {
        solder_tensor_info info = {.size = sizeof info};
        solder_graph_get(source, id, &info);
        const char *type = solder_dialect_type_name(solder_graph_dialect(source), info.type);
        made[id] = ggml_new_tensor_1d(rebuilt->context, find_type(type), 0);
        copy_tensor(rebuilt, made, id, &info);
        ggml_build_forward_expand(rebuilt->graph, made[id]);
    }
    free(made);
}

Rebuilt rebuild_in_ggml(const solder_graph *source)
{
    const size_t count = solder_graph_count(source);
    const size_t bytes = ggml_graph_overhead_custom(count, false) + count * ggml_tensor_overhead();
    Rebuilt rebuilt = {.context = ggml_init((struct ggml_init_params){bytes, NULL, true}),
                       .allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type())};
    rebuild_in_place(&rebuilt, source);
    return rebuilt;
}

void rebuilt_free(Rebuilt *rebuilt)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        ggml_backend_buffer_free(rebuilt->buffers[i]);
    ggml_gallocr_free(rebuilt->allocator);
    ggml_free(rebuilt->context);
}
