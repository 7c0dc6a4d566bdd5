#include "runtime/host/ggml/fusion.h"
#include "tests/runtime/host/ggml/fixture.h"

/* The first product comes before another reader of x, and the second after it. */
typedef struct {
    Model model;
    Tensor *x, *gate, *stranger, *up, *y;
} Lanes;

static Lanes lanes_apart(void)
{
    Lanes l = {.model = model_new()};
    struct ggml_context *context = l.model.context;
    Tensor *weights = ggml_new_tensor_2d(context, GGML_TYPE_F32, WIDTH, WIDTH);
    ggml_set_output(weights);
    l.x = ggml_sqr(context, new_input(&l.model));
    l.gate = ggml_mul_mat(context, weights, l.x);
    l.stranger = ggml_neg(context, ggml_reshape_2d(context, l.x, 8, 8));
    l.up = ggml_mul_mat(context, weights, l.x);
    l.y = ggml_swiglu_split(context, l.gate, l.up);
    expand(&l.model, l.gate);
    expand(&l.model, l.stranger);
    expand(&l.model, l.y);
    return l;
}

TEST(a_groups_nodes_come_together_and_its_inputs_are_kept)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    Tensor *stranger = ggml_sqr(model.context, ggml_reshape_2d(model.context, model.w, 8, 8));
    expand(&model, model.norm);
    expand(&model, stranger);
    expand(&model, model.last);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);

    const Tensor *expected[] = {model.sum,    model.norm, stranger->src[0],
                                model.scaled, stranger,   model.last};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_ptr_eq(ggml_graph_node(model.graph, (int)i), expected[i]);
    size_t count;
    const solder_ggml_keep *keeps = solder_ggml_keep_alive(host.fusion, &count);
    ck_assert_uint_eq(count, 3);
    ck_assert(keeps[0].tensor == model.a && keeps[1].tensor == model.b);
    ck_assert(keeps[2].tensor == model.sum && keeps[2].until == model.scaled);
    model_free(&model);
    host_close(&host);
}
END_TEST

static bool is_kept(const Host *host, const Tensor *tensor)
{
    size_t count;
    const solder_ggml_keep *keeps = solder_ggml_keep_alive(host->fusion, &count);
    for (size_t i = 0; i < count; i++)
        if (keeps[i].tensor == tensor)
            return true;
    return false;
}

/* No backend takes a pin that reads a repacked weight, and ggml's scheduler then aborts. */
TEST_EACH(a_weight_with_a_buffer_is_not_kept_even_before_it_has_data, 2)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    expand(&model, model.last);
    model.buffer = ggml_backend_buft_alloc_buffer(ggml_backend_cpu_buffer_type(), 0);
    model.w->buffer = _i ? model.buffer : NULL;
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    ck_assert_int_eq(is_kept(&host, model.w), !_i);
    model_free(&model);
    host_close(&host);
}
END_TEST

/* The weights of the norm are computed from the sum, or as a control from an input. */
TEST_EACH(a_match_that_would_make_a_cycle_keeps_nothing_alive, 2)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    model.scaled->src[1] = ggml_sqr(model.context, _i ? model.sum : model.w);
    expand(&model, model.last);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    ck_assert_int_eq(is_kept(&host, model.a), !_i);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(with_nothing_to_fuse_the_order_stays)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Lanes l = lanes_apart();
    struct ggml_cgraph *before = ggml_graph_dup(l.model.context, l.model.graph, false);
    const size_t bytes = (size_t)ggml_graph_n_nodes(before) * sizeof(Tensor *);
    solder_ggml_enable(host.fusion, "gate_up", false);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, l.model.graph), SOLDER_OK);
    ck_assert_mem_eq(ggml_graph_nodes(l.model.graph), ggml_graph_nodes(before), bytes);
    solder_ggml_enable(host.fusion, "gate_up", true);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, l.model.graph), SOLDER_OK);
    ck_assert_mem_ne(ggml_graph_nodes(l.model.graph), ggml_graph_nodes(before), bytes);
    model_free(&l.model);
    host_close(&host);
}
END_TEST

TEST_EACH(pins_keep_the_allocator_from_breaking_a_group, 2)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    expand(&model, model.last);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    struct ggml_context *pins;
    struct ggml_cgraph *pinned = solder_ggml_pin(host.fusion, model.graph, &pins);
    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    ck_assert(ggml_gallocr_alloc_graph(allocator, _i ? pinned : model.graph));
    ck_assert_str_eq(planned_kernels(&host, model.graph),
                     _i ? "add_rms_mul neg" : "add rms_norm mul neg");
    ggml_gallocr_free(allocator);
    ggml_free(pins);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST_EACH(pins_in_place_also_protect_a_group_that_ends_the_graph, 2)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    expand(&model, model.scaled);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    if (_i)
        solder_ggml_pin_in_place(host.fusion, model.graph);
    ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
    ck_assert(ggml_gallocr_alloc_graph(allocator, model.graph));
    ck_assert_str_eq(planned_kernels(&host, model.graph), _i ? "add_rms_mul" : "add rms_norm mul");
    ggml_gallocr_free(allocator);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(pins_in_place_are_no_operands_and_no_uses)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    for (int turn = 0; turn < 2; turn++) {
        Model model = model_new();
        add_block(&model);
        expand(&model, model.last);
        for (int again = 0; again < 2; again++) {
            ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
            solder_ggml_pin_in_place(host.fusion, model.graph);
        }
        const Tensor *expected[GGML_MAX_SRC] = {model.scaled, [6] = model.w, model.sum, model.b,
                                                model.a};
        for (size_t i = 0; i < GGML_MAX_SRC; i++)
            ck_assert_ptr_eq(model.last->src[i], expected[i]);

        ggml_gallocr_t allocator = ggml_gallocr_new(ggml_backend_cpu_buffer_type());
        ck_assert(ggml_gallocr_alloc_graph(allocator, model.graph));
        const size_t calls = host.ledger.calls;
        const solder_plan *plan = solder_ggml_plan(host.fusion, model.graph);
        ck_assert_int_eq(host.ledger.calls == calls, turn == 1);
        ck_assert_uint_eq(solder_command_binding_count(solder_plan_at(plan, 1)), 2);
        ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
        ggml_gallocr_free(allocator);
        model_free(&model);
    }
    host_close(&host);
}
END_TEST

/* Whatever a batch leaves of a layer: nothing, if it has no outputs. */
static void add_layer(Model *model, int64_t rows)
{
    model->a = ggml_new_tensor_2d(model->context, GGML_TYPE_F32, WIDTH, rows);
    model->w = ggml_new_tensor_1d(model->context, GGML_TYPE_F32, WIDTH);
    model->norm = ggml_rms_norm(model->context, model->a, 0);
    expand(model, model->norm);
    expand(model, ggml_sqr(model->context, model->w));
    expand(model, ggml_mul(model->context, model->norm, model->w));
}

TEST(a_group_is_given_out_before_allocation_even_if_its_nodes_are_empty)
{
    for (int64_t rows = 0; rows < 3; rows++) {
        Host host;
        host_open(&host, NO_USE_COUNTS);
        Model model = model_new();
        add_layer(&model, rows);
        ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
        size_t count;
        const solder_ggml_group *groups = solder_ggml_groups(host.fusion, &count);
        ck_assert_uint_eq(count, 1);
        ck_assert_str_eq(groups[0].rule, "rms_mul");
        ck_assert_ptr_eq(ggml_graph_node(model.graph, groups[0].first), model.norm);
        ck_assert_ptr_eq(ggml_graph_node(model.graph, groups[0].last)->src[0], model.norm);
        ck_assert_int_eq(groups[0].last, groups[0].first + 1);
        model_free(&model);
        host_close(&host);
    }
}
END_TEST

/* A graph in the same memory is not the same structure if any one of these is otherwise. */
TEST_EACH(a_kept_order_serves_only_its_own_structure, 5)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    expand(&model, model.last);
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    const uint64_t serial = solder_topology_serial(host.fusion);
    model.a->ne[0] /= 2;
    if (_i == 1)
        model.sum->src[1] = model.a;
    if (_i == 2)
        model.norm->op = GGML_OP_NORM;
    if (_i == 3)
        model.last->op_params[0] = GGML_UNARY_OP_ABS;
    if (_i == 4)
        model.w->type = GGML_TYPE_F16;
    ck_assert_int_eq(solder_ggml_reorder(host.fusion, model.graph), SOLDER_OK);
    ck_assert_int_eq(solder_topology_serial(host.fusion) == serial, _i == 0);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_failed_allocation_leaves_the_graph_as_it_was)
{
    Lanes l = lanes_apart();
    solder_status status = SOLDER_NO_MEMORY;
    for (size_t nth = 1; status != SOLDER_OK; nth++) {
        Host host;
        host_open(&host, NO_USE_COUNTS);
        host.ledger.fail_at = host.ledger.calls + nth;
        status = solder_ggml_reorder(host.fusion, l.model.graph);
        ck_assert(status == SOLDER_NO_MEMORY || (status == SOLDER_OK && nth > 5));
        ck_assert_int_eq(ggml_graph_node(l.model.graph, -1) == l.y, status != SOLDER_OK);
        host_close(&host);
    }
    model_free(&l.model);
}
END_TEST
