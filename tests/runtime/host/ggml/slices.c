#include "tests/runtime/host/ggml/fixture.h"

TEST(without_use_counts_nothing_in_a_slice_is_fused)
{
    Host blind, counting;
    host_open(&blind, NO_USE_COUNTS);
    host_open(&counting, USE_COUNTS);
    Model model = placed_block();
    counting.whole = model.graph;
    ck_assert_str_eq(planned_kernels(&counting, slice_of(&model, 0, 3)), "add_rms_mul");
    ck_assert_str_eq(planned_kernels(&blind, slice_of(&model, 0, 3)), "add rms_norm mul");
    ck_assert_str_eq(planned_kernels(&counting, slice_of(&model, 1, 4)), "rms_mul neg");
    model_free(&model);
    host_close(&blind);
    host_close(&counting);
}
END_TEST

TEST(a_graph_that_reads_a_node_it_lacks_is_a_slice)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    struct ggml_cgraph *part = ggml_new_graph(model.context);
    ggml_graph_add_node(part, model.norm);
    ggml_graph_add_node(part, model.scaled);
    ck_assert_str_eq(planned_kernels(&host, part), "rms_norm mul");
    model_free(&model);
    host_close(&host);
}
END_TEST

/* Directly; through a view in the other slice; and through a view in this one. */
TEST_EACH(a_new_reader_in_another_slice_keeps_the_value, 3)
{
    Host host;
    host_open(&host, USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    Tensor *view = ggml_view_1d(model.context, model.norm, 8, 0);
    Tensor *reader = ggml_sqr(model.context, _i == 0 ? model.norm : view);
    expand(&model, model.scaled);
    host.whole = model.graph;
    place_apart(&model);
    if (_i == 2) {
        expand(&model, view);
        view->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
    }
    struct ggml_cgraph *slice = slice_of(&model, 0, ggml_graph_n_nodes(model.graph));
    ck_assert_str_eq(planned_kernels(&host, slice), "add_rms_mul");
    ggml_graph_add_node(model.graph, reader);
    if (_i == 1)
        ggml_graph_add_node(model.graph, view);
    ck_assert_str_eq(planned_kernels(&host, slice), "add rms_norm mul");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_cast_counts_itself)
{
    Host host;
    host_open(&host, USE_COUNTS);
    Model model = model_new();
    Tensor *cast = ggml_cast(model.context, new_input(&model), GGML_TYPE_F16);
    expand(&model, ggml_sqr(model.context, cast));
    host.whole = model.graph;
    for (int end = 1; end <= 2; end++) {
        solder_graph *graph;
        solder_tensor_info info = {.size = sizeof info};
        solder_ggml_describe(host.fusion, slice_of(&model, 0, end), "", &graph);
        solder_graph_get(graph, 1, &info);
        ck_assert_ptr_eq(info.host, cast);
        ck_assert_int_eq((info.flags & SOLDER_OUTPUT) != 0, end == 1);
        solder_graph_destroy(graph);
    }
    model_free(&model);
    host_close(&host);
}
END_TEST
