/* Addresses that the host gave add order, and can forbid a group. */
#include "runtime/graph/graph.h"
#include "tests/runtime/plan/fixture.h"

enum { SIZE = 32 * 4 * 4 };

typedef struct {
    solder_graph *graph;
    solder_id input, x, n, w, y;
} Placed;

/* Five tensors, each in the slot that is given for it. */
static Placed norm_then_late_weight(int64_t x, int64_t n, int64_t w, int64_t y)
{
    Placed f = {.graph = toy_graph()};
    f.input = toy_place(f.graph, toy_input(f.graph, 32, 4), 0);
    f.x = toy_place(f.graph, toy_node(f.graph, TOY_RELU, f.input), x * SIZE);
    f.n = toy_place(f.graph, toy_node(f.graph, TOY_RMS_NORM, f.x), n * SIZE);
    f.w = toy_place(f.graph, toy_node(f.graph, TOY_RELU, f.input), w * SIZE);
    f.y = toy_place(f.graph, toy_node(f.graph, TOY_MUL, f.n, f.w), y * SIZE);
    toy_output(f.graph, f.y);
    return f;
}

TEST(a_result_exactly_on_its_input_fuses)
{
    const Outcome outcome = plan_toy_placed(norm_then_late_weight(1, 1, 2, 1).graph);
    ck_assert_uint_eq(outcome.fired, 1);
    finish(outcome);
}

TEST(an_input_whose_address_is_reused_in_between_refuses)
{
    const Placed f = norm_then_late_weight(1, 2, 1, 3);
    ck_assert_uint_eq(count_fires(f.graph), 1);
    const Outcome outcome = plan_toy_placed(f.graph);
    assert_refused(outcome, SOLDER_GUARD_ORDERING, f.y, f.w);
    ck_assert(waits_for(outcome.plan, f.w, f.n));
    finish(outcome);
}

TEST(a_result_shifted_over_its_input_refuses)
{
    const Placed f = norm_then_late_weight(1, 3, 4, 1);
    toy_place(f.graph, f.y, SIZE + 64);
    const Outcome outcome = plan_toy_placed(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OVERLAP, f.y, f.x);
    ck_assert_int_eq(outcome.refusal.end_byte, SIZE - 64);
    finish(outcome);
}

TEST(a_result_whose_padding_reaches_an_input_refuses)
{
    const Placed f = norm_then_late_weight(2, 3, 4, 1);
    Outcome outcome = plan_toy_placed(f.graph);
    ck_assert_uint_eq(outcome.fired, 1);
    solder_plan_destroy(outcome.plan);

    f.graph->details.at[f.y].padded_bytes = SIZE + 1;
    outcome = plan_toy_placed(f.graph);
    assert_refused(outcome, SOLDER_GUARD_OVERLAP, f.y, f.x);
    finish(outcome);
}

TEST(a_result_on_its_input_in_another_layout_refuses)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id n = toy_node(graph, TOY_RMS_NORM, x);
    const solder_id w = toy_state(graph, 32, 4);
    const solder_id y = toy_node_into(graph, toy_columns(graph, x, 0, 16), TOY_MUL, n, w);
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_OVERLAP, y, x);
    finish(outcome);
}

/* The norm lies where `old` was. `reader` is the last to read `old`, and `heir` comes after both.
 */
TEST(order_passes_through_a_value_that_is_fused_away)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_place(graph, toy_input(graph, 32, 4), 0);
    const solder_id old = toy_place(graph, toy_node(graph, TOY_RELU, x), SIZE);
    const solder_id reader = toy_place(graph, toy_node(graph, TOY_RELU, old), 2L * SIZE);
    const solder_id n = toy_place(graph, toy_node(graph, TOY_RMS_NORM, x), SIZE);
    const solder_id y = toy_place(graph, toy_node(graph, TOY_MUL, n, x), 3L * SIZE);
    const solder_id heir = toy_place(graph, toy_node(graph, TOY_RELU, x), SIZE);
    const Outcome outcome = plan_toy_placed(graph);
    ck_assert_uint_eq(outcome.fired, 1);
    ck_assert(waits_for(outcome.plan, heir, reader));
    ck_assert(!waits_for(outcome.plan, y, reader) && !waits_for(outcome.plan, heir, y));
    finish(outcome);
}

TEST(a_tensor_over_one_still_in_use_is_an_error)
{
    const Placed f = norm_then_late_weight(1, 2, 2, 3);
    const solder_error error = planning_error(f.graph, true);
    ck_assert_int_eq(error.status, SOLDER_INVALID);
    assert_contains(error.message, "tensor 3 () is placed over tensor 2 (), which is still in use");
    solder_graph_destroy(f.graph);
}

TEST(a_tensor_over_an_output_is_an_error)
{
    const Placed f = norm_then_late_weight(1, 2, 3, 1);
    toy_output(f.graph, f.x);
    assert_contains(planning_error(f.graph, true).message, "over tensor 1 (), an output");
    solder_graph_destroy(f.graph);
}

TEST(a_missing_address_is_an_error)
{
    const Placed f = norm_then_late_weight(1, 2, 3, 4);
    toy_node(f.graph, TOY_RELU, f.y);
    assert_contains(planning_error(f.graph, true).message, "tensor 5 () has no address");
    solder_graph_destroy(f.graph);
}
