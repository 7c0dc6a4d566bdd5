/* Each guard refuses what it should, and names its witness. */
#include "tests/runtime/plan/fixture.h"

typedef struct {
    solder_graph *graph;
    solder_id x, w, n, y;
} Norm;

static Norm norm_then_mul(void)
{
    Norm f = {.graph = toy_graph()};
    f.x = toy_input(f.graph, 32, 4);
    f.w = toy_state(f.graph, 32, 4);
    f.n = toy_node(f.graph, TOY_RMS_NORM, f.x);
    f.y = toy_output(f.graph, toy_node(f.graph, TOY_MUL, f.n, f.w));
    ck_assert_uint_eq(count_fires(f.graph), 1);
    return f;
}

TEST(a_reader_through_a_view_is_named_with_its_bytes)
{
    const Norm f = norm_then_mul();
    const solder_id row = toy_rows(f.graph, f.n, 2, 1);
    ck_assert_uint_eq(count_fires(f.graph), 1);

    const solder_id outsider = toy_node(f.graph, TOY_RELU, row);
    const Outcome outcome = plan_toy(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OUTSIDE_READER, f.n, outsider);
    ck_assert_int_eq(outcome.refusal.first_byte, 256);
    ck_assert_int_eq(outcome.refusal.end_byte, 384);
    finish(outcome);
}

TEST(an_output_is_read_by_the_world)
{
    const Norm f = norm_then_mul();
    toy_output(f.graph, f.n);
    const Outcome outcome = plan_toy(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OUTSIDE_READER, f.n, SOLDER_NONE);
    finish(outcome);
}

TEST(a_reader_after_an_overwrite_reads_another_value)
{
    const Norm f = norm_then_mul();
    toy_cpy(f.graph, f.x, f.n);
    toy_output(f.graph, toy_node(f.graph, TOY_RELU, f.n));
    const Outcome outcome = plan_toy(f.graph);
    ck_assert_uint_eq(outcome.fired, 1);
    finish(outcome);
}

TEST(a_partial_overwrite_leaves_the_rest_to_be_read)
{
    const Norm f = norm_then_mul();
    const solder_id store = toy_set_rows(f.graph, f.x, f.w, f.n);
    toy_output(f.graph, toy_node(f.graph, TOY_RELU, store));
    const Outcome outcome = plan_toy(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OUTSIDE_READER, f.n, store);
    finish(outcome);
}

TEST(a_partial_overwrite_that_nobody_reads_is_still_an_outsider)
{
    const Norm f = norm_then_mul();
    const solder_id store = toy_set_rows(f.graph, f.x, f.w, f.n);
    const Outcome outcome = plan_toy(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OUTSIDE_READER, f.n, store);
    finish(outcome);
}

TEST(a_write_to_state_must_be_stored)
{
    solder_graph *graph = toy_graph();
    const solder_id state = toy_state(graph, 32, 4);
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id n = toy_node_into(graph, state, TOY_RMS_NORM, state);
    toy_output(graph, toy_node(graph, TOY_MUL, n, w));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_LOST_WRITE, n, state);
    finish(outcome);
}

TEST(an_input_may_not_be_the_intermediate)
{
    solder_graph *graph = toy_graph();
    const solder_id n = toy_node(graph, TOY_RMS_NORM, toy_input(graph, 32, 4));
    const solder_id y = toy_output(graph, toy_node(graph, TOY_MUL, n, n));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_WIRING, y, n);
    finish(outcome);
}

TEST(an_input_may_not_hold_what_a_covered_node_wrote_in_place)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_node(graph, TOY_RELU, toy_input(graph, 32, 4));
    const solder_id n = toy_node_into(graph, x, TOY_RMS_NORM, x);
    const solder_id y = toy_output(graph, toy_node(graph, TOY_MUL, n, x));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_WIRING, y, x);
    finish(outcome);
}

TEST(an_input_may_not_be_the_intermediate_under_the_name_of_a_skipped_node)
{
    solder_graph *graph = toy_graph();
    const solder_id n = toy_node(graph, TOY_RMS_NORM, toy_input(graph, 32, 4));
    const solder_id alias =
        toy_tensor(graph, (solder_tensor_info){.op = TOY_RELU,
                                               .type = TOY_F32,
                                               .flags = SOLDER_SKIP | SOLDER_VIEW,
                                               .rank = 2,
                                               .ne = (const int64_t[]){32, 4},
                                               .src = &n,
                                               .src_count = 1,
                                               .base = n});
    const solder_id y = toy_output(graph, toy_node(graph, TOY_MUL, n, alias));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_WIRING, y, alias);
    finish(outcome);
}

TEST(a_step_that_was_overwritten_is_not_that_step)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id n = toy_node(graph, TOY_RMS_NORM, x);
    toy_cpy(graph, toy_rows(graph, x, 0, 1), toy_rows(graph, n, 3, 1));
    const solder_id y = toy_output(graph, toy_node(graph, TOY_MUL, n, x));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_WIRING, y, n);
    finish(outcome);
}

TEST(of_two_matches_on_one_node_the_earlier_wins)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id s = toy_node(graph, TOY_SQR, x);
    const solder_id first = toy_output(graph, toy_node(graph, TOY_ADD, s, x));
    toy_output(graph, toy_node(graph, TOY_ADD, s, x));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_COVERAGE, s, first);
    ck_assert_uint_eq(command_of(outcome.plan, s), command_of(outcome.plan, first));
    finish(outcome);
}

TEST(a_cycle_is_reported_with_its_path)
{
    solder_graph *graph = toy_graph();
    const solder_id s = toy_node(graph, TOY_SQR, toy_input(graph, 32, 4));
    const solder_id out = toy_node(graph, TOY_RELU, s);
    const solder_id back = toy_node(graph, TOY_RELU, out);
    const solder_id y = toy_output(graph, toy_node(graph, TOY_ADD, s, back));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_ORDERING, y, back);
    ck_assert_uint_eq(outcome.refusal.cycle_length, 2);
    ck_assert_int_eq(outcome.cycle[0], out);
    ck_assert_int_eq(outcome.cycle[1], back);
    finish(outcome);
}

TEST_EACH(a_result_may_lie_on_its_input_only_where_the_rule_says, 2)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_node(graph, TOY_RELU, toy_input(graph, 32, 4));
    const solder_id w = toy_node(graph, TOY_RELU, toy_input(graph, 32, 4));
    const solder_id n = toy_node(graph, TOY_RMS_NORM, x);
    const solder_id y = toy_output(graph, toy_node_into(graph, _i ? w : x, TOY_MUL, n, w));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.fired, !_i);
    if (_i)
        assert_refused(outcome, SOLDER_GUARD_OVERLAP, y, w);
    finish(outcome);
}

TEST(a_rule_that_skips_the_guards_is_an_error)
{
    solder_graph *graph = toy_graph();
    toy_node(graph, TOY_SCALE, toy_input(graph, 32, 4));
    const solder_error error = planning_error(graph, false);
    ck_assert_int_eq(error.status, SOLDER_MISMATCH);
    assert_contains(error.message, "rule careless skips a guard");
    solder_graph_destroy(graph);
}
