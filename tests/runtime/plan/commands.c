/* What a plan's commands hold: bindings, scalars, scratch and encodings. */
#include "tests/runtime/plan/fixture.h"

static const solder_binding *binding_of(const solder_plan *plan, size_t command, size_t index)
{
    return solder_command_binding(solder_plan_at(plan, command), index);
}

TEST(an_unfused_node_binds_what_it_reads_and_not_its_destination)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id copy = toy_cpy(graph, x, toy_state(graph, 32, 4));
    const Outcome outcome = plan_toy(graph);
    const solder_command *command = solder_plan_at(outcome.plan, 0);
    ck_assert_uint_eq(solder_command_kernel(command), SOLDER_KERNEL_NODE);
    ck_assert_str_eq(solder_command_kernel_name(command), "cpy");
    ck_assert_uint_eq(solder_command_binding_count(command), 2);
    ck_assert_int_eq(solder_binding_tensor(binding_of(outcome.plan, 0, 0)), x);
    ck_assert_int_eq(solder_binding_tensor(binding_of(outcome.plan, 0, 1)), copy);
    ck_assert_int_eq(solder_binding_access(binding_of(outcome.plan, 0, 1)), SOLDER_WRITE);
    finish(outcome);
}

TEST(a_group_of_two_commands_passes_scratch_in_order)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    toy_output(graph, toy_node(graph, TOY_MUL, toy_node(graph, TOY_NEG, x), x));
    const Outcome outcome = plan_toy(graph);
    size_t count;
    ck_assert_uint_eq(solder_plan_group_count(outcome.plan), 1);
    ck_assert_uint_eq(solder_command_deps(solder_plan_at(outcome.plan, 1), &count)[0], 0);
    ck_assert_int_eq(solder_binding_scratch(binding_of(outcome.plan, 1, 2)), 0);
    ck_assert_int_eq(solder_plan_scratch_bytes(outcome.plan, 0), 12);
    finish(outcome);
}

TEST(a_refused_group_leaves_no_scratch_behind)
{
    solder_graph *graph = toy_graph();
    const solder_id s = toy_node(graph, TOY_NEG, toy_input(graph, 32, 4));
    toy_node(graph, TOY_MUL, s, toy_node(graph, TOY_RELU, s));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.refused, 1);
    ck_assert_uint_eq(solder_plan_scratch_count(outcome.plan), 0);
    finish(outcome);
}

TEST(an_encoding_is_written_only_if_it_is_read)
{
    solder_graph *graph = toy_graph();
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id y = toy_node(graph, TOY_SILU, toy_input(graph, 32, 4));
    Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(solder_command_binding_count(solder_plan_at(outcome.plan, 0)), 2);
    solder_plan_destroy(outcome.plan);

    toy_node(graph, TOY_MUL_MAT, w, y);
    outcome = plan_toy(graph);
    ck_assert_uint_eq(solder_plan_count(outcome.plan), 2);
    ck_assert_int_eq(solder_binding_scratch(binding_of(outcome.plan, 0, 2)), 0);
    ck_assert_int_eq(solder_binding_scratch(binding_of(outcome.plan, 1, 1)), 0);
    ck_assert_int_eq(solder_plan_scratch_bytes(outcome.plan, 0), 4L * 36);
    finish(outcome);
}

TEST(readers_share_one_encode_command_and_stay_independent)
{
    solder_graph *graph = toy_graph();
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id q = toy_node(graph, TOY_MUL_MAT, w, x);
    const solder_id k = toy_node(graph, TOY_MUL_MAT, w, x);
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(solder_plan_count(outcome.plan), 3);
    ck_assert_uint_eq(solder_command_kernel(solder_plan_at(outcome.plan, 0)), SOLDER_KERNEL_ENCODE);
    ck_assert(!waits_for(outcome.plan, k, q));
    finish(outcome);
}

TEST(a_value_that_changed_is_encoded_again)
{
    solder_graph *graph = toy_graph();
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id x = toy_state(graph, 32, 4);
    toy_node(graph, TOY_MUL_MAT, w, x);
    toy_cpy(graph, w, x);
    toy_node(graph, TOY_MUL_MAT, w, x);
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(solder_plan_scratch_count(outcome.plan), 2);
    finish(outcome);
}

TEST(the_same_bytes_under_a_skipped_nodes_name_are_encoded_again)
{
    solder_graph *graph = toy_graph();
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id x = toy_input(graph, 32, 4);
    const solder_tensor_info alias = {.op = TOY_NEG,
                                      .flags = SOLDER_VIEW | SOLDER_SKIP,
                                      .rank = 2,
                                      .ne = (const int64_t[]){32, 4},
                                      .src = &x,
                                      .src_count = 1,
                                      .base = x};
    toy_node(graph, TOY_MUL_MAT, w, x);
    toy_node(graph, TOY_MUL_MAT, w, toy_rows(graph, x, 0, 4));
    toy_node(graph, TOY_MUL_MAT, w, toy_tensor(graph, alias));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(solder_plan_scratch_count(outcome.plan), 2);
    finish(outcome);
}

TEST(rows_that_an_encoding_cannot_hold_fail_the_domain_guard)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 33, 4);
    const solder_id y = toy_node(graph, TOY_MUL_MAT, x, x);
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_DOMAIN, y, SOLDER_NONE);
    finish(outcome);
}
