/* Indices and coverage. */
#include "tests/runtime/verify/fixture.h"

TEST(fused_and_unfused_plans_of_a_chain_are_sound)
{
    start_chain();
    assert_sound(plan_of("fused 1 2: run(in 0, out 2)"));
    assert_sound(plan_of("fused 2 1: run(in 0, out 2)"));
    assert_sound(plan_of("unfused 1: run(in 0, out 1); unfused 2: run(in 1, out 2) after 0"));
}
END_TEST

TEST(empty_plan_of_an_empty_graph_is_sound)
{
    start_graph(toy_graph());
    assert_sound(plan_of(""));
}
END_TEST

TEST(covered_id_must_be_in_the_graph)
{
    start_chain();
    assert_fault(plan_of("fused 1 2 3: run(in 0, out 2)"), "bad-index: group 0 covers tensor 3");
    assert_fault(plan_of("fused 1 2 -1: run(in 0, out 2)"), "group 0 covers tensor -1");
}
END_TEST

TEST(command_must_belong_to_a_group_that_exists)
{
    start_chain();
    solder_plan *plan = plan_of("fused 1 2: run(in 0, out 2)");
    plan->commands.at[0].group = 1;
    assert_fault(plan, "bad-index: command 0 (k): belongs to group 1, but the plan has 1 groups");
}
END_TEST

TEST(bound_id_must_exist)
{
    start_chain();
    assert_fault(plan_of("fused 1 2: run(in 3, out 2)"), "binding in: binds tensor 3, but");
    assert_fault(plan_of("fused 1 2: run(in -1, out 2)"), "binding in: binds tensor -1, but");
    assert_fault(plan_of("fused 1 2: run(in 0, out 2, put 0)"), "binds scratch 0, but");
    assert_fault(plan_of("encoding 9; fused 1 2: run(in 0, out 2, put 0)"),
                 "encodes tensor 9, but");

    solder_plan *plan = plan_of("scratch; fused 1 2: run(in 0, out 2)");
    plan->bindings.at[0].scratch = 0;
    assert_fault(plan, "binds both tensor 0 and scratch 0");
}
END_TEST

TEST(deps_must_be_earlier_commands_and_may_repeat)
{
    start_chain();
    assert_sound(plan_of("fused 1 2: run(in 0, out 1), run(in 1, out 2) after 0 after 0"));
    assert_fault(plan_of("fused 1 2: run(in 0, out 1) after 1, run(in 1, out 2) after 0"),
                 "forward-dep: command 0 (k): waits for command 1, which is not an earlier");
    assert_fault(plan_of("fused 1 2: run(in 0, out 2) after 0"), "forward-dep");
    assert_fault(plan_of("fused 1 2: run(in 0, out 2) after -5"), "waits for command -5, but");
}
END_TEST

TEST(node_left_out_is_named)
{
    start_chain();
    assert_fault(plan_of("unfused 1: run(in 0, out 1)"),
                 "coverage: tensor 2: is a compute node (sqr) that no group covers");
}
END_TEST

TEST(node_covered_twice_is_named_with_both_groups)
{
    start_chain();
    assert_fault(plan_of("fused 1 2: run(in 0, out 2); fused 1: run(in 0)"),
                 "command 1 (k), tensor 1: is covered twice, by groups 0 and 1");
}
END_TEST

TEST(only_compute_nodes_are_covered)
{
    start_chain();
    toy_rows(graph, 1, 0, 2);
    assert_fault(plan_of("fused 1 2 3: run(in 0, out 2)"), "tensor 3: is covered by group 0, but");
}
END_TEST

TEST(group_needs_a_command)
{
    start_chain();
    toy_node(graph, TOY_NEG, 0);
    assert_fault(plan_of("fused 1 2: run(in 0, out 2); fused 3"), "group 1 has no command");
}
END_TEST

TEST(group_needs_a_node_and_without_a_rule_only_one)
{
    start_chain();
    assert_fault(plan_of("fused 1 2: run(in 0, out 2); fused: run"), "group 1 covers no node");
    assert_fault(plan_of("unfused 1 2: run(in 0, out 1, out 2)"),
                 "has no rule, but covers 2 nodes");
}
END_TEST

TEST(opaque_and_reserved_nodes_are_not_fused)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_CUSTOM, toy_input(graph, 4, 4));
    assert_sound(plan_of("unfused 1: run(in 0, out 1)"));
    assert_fault(plan_of("fused 1: run(in 0, out 1)"), "but may write its operands");

    start_chain();
    graph->tensors.at[1].flags |= SOLDER_RESERVED;
    assert_fault(plan_of("fused 1 2: run(in 0, out 2)"), "but is reserved by the host");
}
END_TEST

TEST(group_past_the_limit_is_not_judged)
{
    start_chain();
    solder_plan *plan = plan_of("fused 1 2: run(in 0, out 2)");
    while (plan->bindings.count < SOLDER_MAX_GROUP)
        toy_read(plan, "in", 0);
    assert_sound(plan);

    solder_error error;
    toy_read(plan, "in", 0);
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, &error), SOLDER_TOO_LARGE);
    assert_contains(error.message, "group 0 is past the limit of 2048");
}
END_TEST

TEST(only_a_fused_command_may_start_early)
{
    start_chain();
    solder_plan *plan = plan_of("unfused 1: run(in 0, out 1); fused 2: run(in 1, out 2) after 0");
    plan->commands.at[1].early = true;
    assert_sound(plan);

    plan = plan_of("fused 1: run(in 0, out 1); unfused 2: run(in 1, out 2) after 0");
    plan->commands.at[1].early = true;
    assert_fault(plan, "race: command 1 (k): starts early");
}
END_TEST
