#include "tests/runtime/host/ggml/fixture.h"

#include <solder/verify.h>
#include <stdio.h>

Model model_new(void)
{
    Model model = {.context = ggml_init((struct ggml_init_params){1 << 22, NULL, true})};
    model.graph = ggml_new_graph(model.context);
    return model;
}

void model_free(Model *model)
{
    ggml_backend_buffer_free(model->buffer);
    ggml_free(model->context);
}

Tensor *new_input(Model *model)
{
    Tensor *input = ggml_new_tensor_1d(model->context, GGML_TYPE_F32, WIDTH);
    ggml_set_input(input);
    return input;
}

void add_block(Model *model)
{
    model->a = new_input(model);
    model->b = new_input(model);
    model->w = new_input(model);
    model->sum = ggml_add(model->context, model->a, model->b);
    model->norm = ggml_rms_norm(model->context, model->sum, 0.25F);
    model->scaled = ggml_mul(model->context, model->norm, model->w);
    model->last = ggml_neg(model->context, model->scaled);
}

void expand(Model *model, Tensor *result)
{
    ggml_build_forward_expand(model->graph, result);
}

void place_apart(Model *model)
{
    model->buffer =
        ggml_backend_alloc_ctx_tensors_from_buft(model->context, ggml_backend_cpu_buffer_type());
}

Model placed_block(void)
{
    Model model = model_new();
    add_block(&model);
    expand(&model, model.last);
    place_apart(&model);
    return model;
}

/* ggml_graph_view() is private. What it returns has no capacity, which is a graph's first field. */
struct ggml_cgraph *slice_of(Model *model, int first, int end)
{
    struct ggml_cgraph *slice = ggml_new_graph_custom(model->context, 16, false);
    for (int i = first; i < end; i++)
        ggml_graph_add_node(slice, ggml_graph_node(model->graph, i));
    *(int *)(void *)slice = 0;
    ck_assert_int_eq(ggml_graph_size(slice), 0);
    return slice;
}

bool fits(void *host, const struct ggml_tensor *argument1)
{
    ck_assert_int_eq(argument1->op, GGML_OP_ADD);
    return !((const Host *)host)->too_large;
}

static int32_t use_count(void *host, const struct ggml_cgraph *graph, int node)
{
    struct ggml_cgraph *whole = ((const Host *)host)->whole;
    const Tensor *used = ggml_graph_node((struct ggml_cgraph *)graph, node);
    int32_t count = 0;
    for (int i = 0; i < ggml_graph_n_nodes(whole); i++)
        for (int k = 0; k < GGML_MAX_SRC; k++)
            count += ggml_graph_node(whole, i)->src[k] == used;
    return count;
}

static uint64_t uid(void *host, const struct ggml_cgraph *graph)
{
    (void)graph;
    return ((const Host *)host)->uid;
}

static bool reserved(void *host, const Tensor *node)
{
    return node == ((const Host *)host)->reserved;
}

static void detach(void *host, void *attachment)
{
    ck_assert_ptr_eq(attachment, host);
    ((Host *)host)->detached++;
}

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const char *declined = ((const Host *)self->context)->declined_rule;
    (void)why;
    return !declined || strcmp(declined, solder_command_rule(call->command)) != 0;
}

void host_open(Host *host, Counting counting)
{
    *host = (Host){0};
    const solder_allocator allocator = ledger_allocator(&host->ledger);
    host->provider = (solder_provider){sizeof host->provider, host, .accepts = accepts};
    const solder_ggml_options options = {.size = sizeof options,
                                         .allocator = &allocator,
                                         .host = host,
                                         .provider = &host->provider,
                                         .use_count = counting == USE_COUNTS ? use_count : NULL,
                                         .uid = uid,
                                         .reserved = reserved,
                                         .detach = detach};
    ck_assert_int_eq(solder_ggml_create(&backend_rules, &options, &host->fusion, NULL), SOLDER_OK);
}

void host_close(Host *host)
{
    solder_ggml_destroy(host->fusion);
    ck_assert_uint_eq(host->ledger.live_bytes, 0);
}

const char *planned_kernels(Host *host, struct ggml_cgraph *graph)
{
    static char names[256];
    const solder_plan *plan = solder_ggml_plan(host->fusion, graph);
    ck_assert_str_eq(solder_ggml_error(host->fusion)->message, "");
    solder_error error;
    ck_assert_msg(solder_verify(plan, NULL, NULL, &error) == SOLDER_OK, "%s", error.message);
    int length = 0;
    names[0] = 0;
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        length += snprintf(names + length, sizeof names - (size_t)length, "%s%s", i ? " " : "",
                           solder_command_kernel_name(solder_plan_at(plan, i)));
    return names;
}
