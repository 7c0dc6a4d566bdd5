#include "tests/runtime/host/ggml/fixture.h"

static solder_tensor_info described(Host *host, const Model *model, const Tensor *tensor)
{
    solder_graph *graph;
    solder_tensor_info info = {.size = sizeof info};
    ck_assert_int_eq(solder_ggml_describe(host->fusion, model->graph, "", &graph), SOLDER_OK);
    for (solder_id id = 0; info.host != tensor; id++)
        solder_graph_get(graph, id, &info);
    solder_graph_destroy(graph);
    return info;
}

/* The result takes the place of an input that the group still reads. The input has no buffer, has
 * another over the same memory, or points outside its own. */
TEST_EACH(aliasing_is_seen_whatever_the_buffers_say, 3)
{
    static _Alignas(64) float elsewhere[2][WIDTH];
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ggml_backend_buffer_t buffers[] = {
        NULL, ggml_backend_cpu_buffer_from_ptr(model.scaled->data, sizeof *elsewhere),
        ggml_backend_cpu_buffer_from_ptr(elsewhere[0], sizeof *elsewhere)};
    model.a->buffer = buffers[_i];
    model.a->data = elsewhere[1];
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    model.a->data = model.scaled->data;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_mul neg");
    ggml_backend_buffer_free(buffers[1]);
    ggml_backend_buffer_free(buffers[2]);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(tensors_without_a_buffer_have_small_addresses)
{
    float far_away[WIDTH];
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = {.context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20})};
    model.graph = ggml_new_graph(model.context);
    add_block(&model);
    expand(&model, model.last);
    model.w->data = far_away;
    const solder_tensor_info a = described(&host, &model, model.a);
    const solder_tensor_info w = described(&host, &model, model.w);
    const solder_tensor_info last = described(&host, &model, model.last);
    ck_assert(a.buffer == last.buffer && a.buffer != w.buffer);
    ck_assert_int_eq(a.address, (uintptr_t)model.a->data % 64);
    ck_assert_int_eq(w.address, (uintptr_t)far_away % 64);
    ck_assert_int_eq(last.address - a.address, (char *)model.last->data - (char *)model.a->data);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_view_lies_where_its_data_points)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    Tensor *view = ggml_view_1d(model.context, new_input(&model), 8, 16);
    expand(&model, ggml_neg(model.context, view));
    place_apart(&model);
    ck_assert_int_eq(described(&host, &model, view).offset, 16);
    planned_kernels(&host, model.graph);
    *solder_ggml_attachment(host.fusion) = &host;

    view->data = (char *)view->data + 32;
    const solder_graph *graph = solder_plan_graph(solder_ggml_plan(host.fusion, model.graph));
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, 1, &info);
    ck_assert(info.host == view && info.offset == 48);
    ck_assert_ptr_null(*solder_ggml_attachment(host.fusion));
    model_free(&model);
    host_close(&host);
}
END_TEST
