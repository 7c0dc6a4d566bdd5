#include "tests/runtime/host/ggml/fixture.h"

#include <solder/tables.h>

TEST(commands_carry_the_hosts_own_tensors)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");

    const solder_plan *plan = solder_ggml_plan(host.fusion, model.graph);
    const backend_add_rms_mul_tensors args = backend_add_rms_mul_args(solder_plan_at(plan, 0));
    ck_assert(args.a == model.a && args.b == model.b && args.w == model.w);
    ck_assert(args.s == model.sum && args.y == model.scaled);
    ck_assert_float_eq(args.eps, 0.25F);
    ck_assert_uint_eq(solder_command_kernel(solder_plan_at(plan, 1)), SOLDER_KERNEL_NODE);
    ck_assert_ptr_eq(solder_command_node(solder_plan_at(plan, 1)), model.last);
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_node_without_the_compute_flag_gets_no_command_and_reads_nothing)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    Tensor *reader = ggml_sqr(model.context, model.norm);
    expand(&model, model.last);
    expand(&model, reader);
    place_apart(&model);
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_norm mul neg sqr");
    reader->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(switches_belong_to_one_context)
{
    Host one, other;
    host_open(&one, NO_USE_COUNTS);
    host_open(&other, NO_USE_COUNTS);
    Model model = placed_block();
    ck_assert_str_eq(planned_kernels(&one, model.graph), "add_rms_mul neg");
    ck_assert(solder_ggml_enable(one.fusion, "add_rms_mul", false));
    ck_assert(!solder_ggml_enable(one.fusion, "no_such_rule", false));
    ck_assert_str_eq(planned_kernels(&one, model.graph), "add rms_mul neg");
    ck_assert_str_eq(planned_kernels(&other, model.graph), "add_rms_mul neg");
    model_free(&model);
    host_close(&one);
    host_close(&other);
}
END_TEST

TEST_EACH(a_reserved_node_or_a_declining_extern_or_provider_leaves_a_smaller_rule, 3)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    host.reserved = _i == 0 ? model.sum : NULL;
    host.too_large = _i == 1;
    host.declined_rule = _i == 2 ? "add_rms_mul" : NULL;
    solder_ggml_forget(host.fusion);
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_mul neg");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_fault_in_the_graph_gives_the_unfused_plan_and_is_named)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = model_new();
    add_block(&model);
    expand(&model, ggml_reshape_2d(model.context, model.last, 8, 8));
    for (int turn = 0; turn < 2; turn++) {
        const solder_plan *plan = solder_ggml_plan(host.fusion, model.graph);
        assert_contains(solder_ggml_error(host.fusion)->message, "has no address");
        ck_assert_uint_eq(solder_plan_count(plan), 4);
        for (size_t i = 0; i < 4; i++)
            ck_assert_ptr_eq(solder_command_node(solder_plan_at(plan, i)),
                             ggml_graph_node(model.graph, (int)i));
    }
    place_apart(&model);
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_node_listed_twice_runs_twice)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ggml_graph_add_node(model.graph, model.sum);
    ck_assert_uint_eq(solder_plan_count(solder_ggml_plan(host.fusion, model.graph)), 5);
    assert_contains(solder_ggml_error(host.fusion)->message, "node 4 (node_0) comes twice");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(each_failed_allocation_still_gives_a_plan)
{
    Model model = placed_block();
    size_t unfused = 0;
    for (size_t nth = 1, failed = true; failed; nth++) {
        Host host;
        host_open(&host, USE_COUNTS);
        host.whole = model.graph;
        host.ledger.fail_at = host.ledger.calls + nth;
        const size_t count = solder_plan_count(solder_ggml_plan(host.fusion, model.graph));
        const solder_status status = solder_ggml_error(host.fusion)->status;
        ck_assert(status == SOLDER_OK ? count == 2 : count == 4 && status == SOLDER_NO_MEMORY);
        unfused += count == 4;
        failed = host.ledger.calls >= host.ledger.fail_at;
        host.ledger.fail_at = 0;
        ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
        host_close(&host);
    }
    ck_assert_uint_gt(unfused, 5);
    model_free(&model);
}
END_TEST

TEST(an_op_with_an_operand_that_the_table_lacks_is_not_fused)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    model.sum->src[2] = model.w;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "ADD rms_mul neg");
    ggml_graph_node(model.graph, -1)->src[1] = model.w;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "ADD rms_mul NEG");
    model_free(&model);
    host_close(&host);
}
END_TEST

/* A quantized tensor's allocation may be padded, and a backend may write the padding. */
static size_t pad_by_a_row(ggml_backend_buffer_type_t type, const Tensor *tensor)
{
    (void)type;
    return ggml_nbytes(tensor) + (tensor->op == GGML_OP_NONE ? WIDTH * sizeof(float) : 0);
}

typedef size_t Measure(ggml_backend_buffer_type_t, const Tensor *);

/* ggml's private struct starts with functions. The one that gives that size is the fifth, or from
 * 1.0 on the sixth, and the CPU leaves it out. */
static Measure **find_measure(const Tensor *leaf)
{
    ggml_backend_buffer_type_t type = ggml_backend_cpu_buffer_type();
    Measure **fifth = (Measure **)(void *)type + 4;
    *fifth = pad_by_a_row;
    const bool is_fifth = ggml_backend_buft_get_alloc_size(type, leaf) > ggml_nbytes(leaf);
    *fifth = NULL;
    return is_fifth ? fifth : fifth + 1;
}

TEST(the_hosts_padding_counts_as_part_of_a_tensor)
{
    Model model = placed_block();
    Measure **measure = find_measure(model.w);
    Host host;
    host_open(&host, NO_USE_COUNTS);
    for (int64_t rows = 1; rows <= 2; rows++, *measure = pad_by_a_row) {
        solder_graph *graph;
        solder_tensor_info info = {.size = sizeof info};
        ck_assert_int_eq(solder_ggml_describe(host.fusion, model.graph, "", &graph), SOLDER_OK);
        solder_graph_get(graph, 0, &info);
        ck_assert_int_eq(info.padded_bytes, rows * WIDTH * (int64_t)sizeof(float));
        solder_graph_destroy(graph);
    }
    *measure = NULL;
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(rules_of_another_version_are_refused)
{
    solder_rules rules = backend_rules;
    rules.abi++;
    solder_ggml *fusion;
    solder_error error;
    ck_assert_int_eq(solder_ggml_create(&rules, NULL, &fusion, &error), SOLDER_MISMATCH);
    assert_contains(error.message, "solder gen");
}
END_TEST

TEST(each_rule_counts_its_groups_in_every_plan_and_one_switch_stops_them_all)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    for (int run = 0; run < 3; run++)
        ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    ck_assert_uint_eq(solder_ggml_fired(host.fusion, "add_rms_mul"), 3);

    ck_assert(solder_ggml_enable(host.fusion, NULL, false));
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_norm mul neg");
    solder_ggml_enable(host.fusion, "rms_mul", true);
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_mul neg");
    ck_assert_uint_eq(solder_ggml_fired(host.fusion, "add_rms_mul"), 3);
    ck_assert_uint_eq(solder_ggml_fired(host.fusion, "rms_mul"), 1);
    ck_assert_uint_eq(solder_ggml_fired(host.fusion, NULL), 4);
    model_free(&model);
    host_close(&host);
}
END_TEST
