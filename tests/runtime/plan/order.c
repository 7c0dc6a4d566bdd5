/* Commands wait for what they must, and for nothing else, however far apart a group's nodes lie. */
#include "tests/runtime/plan/fixture.h"

enum { MANY = 3000 };

TEST(readers_of_one_value_do_not_wait_for_each_other)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_node(graph, TOY_RELU, toy_input(graph, 32, 4));
    const solder_id a = toy_node(graph, TOY_RELU, x);
    const solder_id b = toy_node(graph, TOY_RELU, x);
    const Outcome outcome = plan_toy(graph);
    ck_assert(waits_for(outcome.plan, a, x) && waits_for(outcome.plan, b, x));
    ck_assert(!waits_for(outcome.plan, b, a));
    finish(outcome);
}

TEST(order_comes_from_bytes_where_there_is_no_edge)
{
    solder_graph *graph = toy_graph();
    const solder_id cache = toy_state(graph, 32, 4);
    const solder_id x = toy_input(graph, 32, 2);
    const solder_id before = toy_node(graph, TOY_RELU, toy_rows(graph, cache, 1, 1));
    const solder_id beside = toy_node(graph, TOY_RELU, toy_rows(graph, cache, 2, 2));
    const solder_id store = toy_cpy(graph, x, toy_rows(graph, cache, 0, 2));
    const solder_id after = toy_node(graph, TOY_RELU, cache);
    const solder_id still_beside = toy_node(graph, TOY_RELU, toy_rows(graph, cache, 3, 1));
    const Outcome outcome = plan_toy(graph);
    ck_assert(waits_for(outcome.plan, store, before) && waits_for(outcome.plan, after, store));
    ck_assert(!waits_for(outcome.plan, store, beside));
    ck_assert(!waits_for(outcome.plan, still_beside, store));
    finish(outcome);
}

TEST(an_unknown_op_is_ordered_as_if_it_wrote_its_operands)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id before = toy_node(graph, TOY_RELU, x);
    const solder_id unknown = toy_node(graph, SOLDER_OP_UNKNOWN, x);
    const solder_id after = toy_node(graph, TOY_RELU, x);
    const Outcome outcome = plan_toy(graph);
    ck_assert(waits_for(outcome.plan, unknown, before) && waits_for(outcome.plan, after, unknown));
    finish(outcome);
}

TEST(a_group_goes_after_a_late_input_and_before_an_early_reader)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id s = toy_node(graph, TOY_SQR, x);
    const solder_id reader = toy_node(graph, TOY_RELU, s);
    const solder_id w = toy_node(graph, TOY_RELU, x);
    const solder_id last = toy_node(graph, TOY_RELU, x);
    toy_output(graph, toy_node(graph, TOY_ADD, s, w));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(command_of(outcome.plan, w), 0);
    ck_assert_uint_eq(command_of(outcome.plan, s), 1);
    ck_assert_uint_eq(command_of(outcome.plan, reader), 2);
    ck_assert_uint_eq(command_of(outcome.plan, last), 3);
    finish(outcome);
}

TEST(two_groups_may_not_wait_for_each_other)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    const solder_id one = toy_node(graph, TOY_SQR, x);
    const solder_id two = toy_node(graph, TOY_SQR, x);
    toy_output(graph, toy_node(graph, TOY_ADD, one, two));
    ck_assert_uint_eq(count_fires(graph), 1);

    const solder_id closing = toy_output(graph, toy_node(graph, TOY_ADD, two, one));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.fired, 1);
    assert_refused(outcome, SOLDER_GUARD_ORDERING, closing, one);
    finish(outcome);
}

/* Every square first, then a chain of sums that takes them in order, or from the inside out. */
TEST_EACH(groups_far_apart_all_fuse_within_budget, 2)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 8, 1);
    for (int i = 0; i < MANY; i++)
        toy_node(graph, TOY_SQR, x);
    solder_id sum = x;
    for (int i = 0; i < MANY; i++)
        sum =
            toy_node(graph, TOY_ADD, _i ? x + MANY - i : x + 1 + i, toy_node(graph, TOY_RELU, sum));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.fired, MANY);
    finish(outcome);
}

/* Each square steps aside for the group before it, into half the gap that that one had. The last
 * sum closes the ring. */
TEST(a_cycle_is_still_found_after_the_labels_have_run_out)
{
    enum { RING = 100 };
    solder_graph *graph = toy_graph();
    const solder_id x = toy_node(graph, TOY_RELU, toy_input(graph, 8, 1));
    for (int i = 0; i < RING; i++)
        toy_node(graph, TOY_SQR, x);
    for (int i = 0; i < RING; i++)
        toy_node(graph, TOY_ADD, x + 1 + i, x + 1 + (i + 1) % RING);
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.fired, RING - 1);
    ck_assert_int_eq(outcome.refusal.guard, SOLDER_GUARD_ORDERING);
    ck_assert_uint_eq(outcome.refusal.cycle_length, RING - 1);
    finish(outcome);
}

TEST(commands_that_were_held_back_go_in_graph_order)
{
    enum { READERS = 20 };
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 8, 1);
    const solder_id s = toy_node(graph, TOY_SQR, x);
    for (int i = 0; i < READERS; i++)
        toy_node(graph, TOY_RELU, i % 3 ? s : s + i);
    toy_node(graph, TOY_ADD, s, toy_node(graph, TOY_RELU, x));
    const Outcome outcome = plan_toy(graph);
    for (int i = 0; i <= READERS; i++)
        ck_assert_uint_eq(command_of(outcome.plan, s + i), (size_t)i + 1);
    finish(outcome);
}

TEST(endless_cycles_meet_the_budget_and_are_reported)
{
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 8, 1);
    solder_id chain = x;
    for (int i = 0; i < MANY; i++)
        toy_node(graph, TOY_SQR, x);
    for (int i = 0; i < MANY; i++)
        chain = toy_node(graph, TOY_MUL, chain, x + 1 + i);
    for (int i = 0; i < MANY; i++)
        toy_node(graph, TOY_ADD, x + 1 + i, chain);
    toy_node(graph, TOY_MUL, toy_node(graph, TOY_RMS_NORM, x), x);
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.fired, 1);
    ck_assert_uint_gt(outcome.over_budget, 0);
    ck_assert_uint_eq(outcome.refused + outcome.over_budget, MANY);
    finish(outcome);
}

static size_t count_deps(const solder_plan *plan)
{
    size_t total = 0;
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        size_t count;
        solder_command_deps(solder_plan_at(plan, i), &count);
        total += count;
    }
    return total;
}

TEST_EACH(many_writes_and_reads_of_one_cache_take_few_deps, 2)
{
    solder_graph *graph = toy_graph();
    const solder_id cache = toy_state(graph, 8, MANY);
    const solder_id x = toy_input(graph, 8, 1);
    for (int i = 0; i < MANY; i++) {
        toy_node(graph, TOY_RELU, cache);
        if (_i)
            toy_cpy(graph, x, toy_rows(graph, cache, i * 7 % MANY, 1));
    }
    for (int i = 0; i < MANY; i++)
        toy_cpy(graph, x, toy_rows(graph, cache, i, 1));
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_lt(count_deps(outcome.plan), 40 * solder_plan_count(outcome.plan));
    finish(outcome);
}
