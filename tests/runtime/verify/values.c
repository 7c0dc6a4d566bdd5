/* Bindings against what the covered nodes read and write. */
#include "tests/runtime/verify/fixture.h"

/* 0: input, 1: cache, 2: cpy(0, 1), 3: neg(1), which reads the new cache with no edge to 2. */
static void start_cache(void)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 4), cache = toy_state(graph, 4, 4);
    toy_cpy(graph, x, cache);
    toy_output(graph, toy_node(graph, TOY_NEG, cache));
}

TEST(operand_must_be_bound)
{
    start_chain();
    assert_fault(plan_of("fused 1 2: run(out 2)"),
                 "unbound-read: command 0 (k), tensor 0, bytes [0, 64): node 1 reads it, but");
}
END_TEST

TEST(binding_may_be_wider_than_the_operand_but_not_narrower)
{
    start_graph(toy_graph());
    toy_input(graph, 4, 4);
    toy_rows(graph, 0, 0, 1);
    toy_node(graph, TOY_NEG, toy_rows(graph, 0, 0, 2));
    assert_sound(plan_of("fused 3: run(in 0, out 3)"));
    assert_fault(plan_of("fused 3: run(in 1, out 3)"), "unbound-read");
}
END_TEST

TEST(destinations_and_empty_operands_need_no_binding)
{
    start_cache();
    toy_node(graph, TOY_ADD, 0, toy_input(graph, 0, 4));
    assert_sound(plan_of("unfused 2: run(in 0, out 2); unfused 3: run(in 1, out 3) after 0;"
                         "unfused 5: run(in 0, out 5)"));
}
END_TEST

TEST(write_of_a_leaf_or_of_anothers_value_is_stray)
{
    start_chain();
    toy_state(graph, 4, 4);
    assert_fault(plan_of("fused 1 2: run(in 0, out 2, out 3)"),
                 "stray-write: command 0 (k) binding out, tensor 3, bytes [0, 64): writes bytes");
    assert_fault(plan_of("fused 1: run(in 0, out 1, out 2); fused 2: run(in 1, out 2) after 0"),
                 "does not compute; command 1 does");
}
END_TEST

TEST(write_past_the_nodes_own_window_is_stray)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 2), cache = toy_state(graph, 4, 4);
    toy_rows(graph, toy_cpy(graph, x, toy_rows(graph, cache, 0, 2)), 0, 3);
    assert_sound(plan_of("fused 3: run(in 0, out 3)"));
    assert_contains(judge(plan_of("fused 3: run(in 0, out 4)"))->text,
                    "stray-write: command 0 (k) binding out, tensor 4, bytes [0, 48)");
}
END_TEST

TEST(write_in_place_may_be_bound_by_its_destination)
{
    start_cache();
    assert_sound(plan_of("unfused 2: run(in 0, out 1); unfused 3: run(in 1, out 3) after 0"));
}
END_TEST

TEST(operand_changed_within_the_group_is_read_back_by_a_later_command)
{
    start_cache();
    assert_sound(plan_of("fused 2 3: run(in 0, out 2), run(in 1, out 3) after 0"));
    assert_fault(plan_of("fused 2 3: run(in 0, out 2, out 3)"),
                 "early-read: command 0 (k), tensor 1, bytes [0, 64): node 2 changes it before "
                 "node 3 reads it");
}
END_TEST

TEST(unfused_node_stores_its_whole_result_once)
{
    start_graph(toy_graph());
    toy_rows(graph, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4)), 0, 2);
    assert_sound(plan_of("fused 1: run(in 0, out 2)"));
    assert_fault(plan_of("unfused 1: run(in 0, out 2)"), "its whole result, but no binding holds");
    assert_fault(plan_of("unfused 1: run(in 0, out 1), run(in 0, out 1) after 0"),
                 "command 0 has run already");
}
END_TEST

TEST(value_is_not_stored_before_its_inputs_are_read)
{
    start_chain();
    assert_sound(plan_of("fused 1 2: run(out 2), run(in 0, out 2) after 0"));
    assert_fault(plan_of("fused 1 2: run(out 2), run(in 0) after 0"),
                 "stores node 2 before its inputs are read; command 1 reads them");
}
END_TEST

TEST(inputs_are_read_in_time_under_a_wider_name)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_rows(graph, toy_input(graph, 4, 4), 0, 2));
    assert_sound(plan_of("fused 2: run(in 0, out 2), run(in 1) after 0"));
    assert_fault(plan_of("fused 2: run(out 2), run(in 0, in 1) after 0"),
                 "stores node 2 before its inputs are read; command 1 reads them");
}
END_TEST

TEST(binding_that_no_node_calls_for_must_still_be_written_first)
{
    start_chain();
    toy_node(graph, TOY_NEG, 0);
    assert_sound(plan_of("fused 1 2: run(in 0, out 2); fused 3: run(in 0, in 2, out 3) after 0"));
    assert_fault(
        plan_of("fused 3: run(in 0, in 2, out 3); fused 1 2: run(in 0, out 2) after 0"),
        "tensor 2, bytes [0, 64): reads a transient value before it is written; command 1");
}
END_TEST

TEST(group_reads_back_only_what_an_earlier_command_stored)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_output(graph, toy_node(graph, TOY_NEG, toy_node_into(graph, 1, TOY_SQR, 1)));
#define FIRST "unfused 1: run(in 0, out 1); fused 2 3: "
    assert_sound(plan_of(FIRST "run(in 1, out 2 reuses) after 0, run(in 2, out 3) after 1"));
    assert_fault(plan_of(FIRST "run(in 1) after 0, run(in 2, out 3) after 1"),
                 "command 2 computes it and does not store it");
    assert_fault(
        plan_of(FIRST "run(in 1, in 2, out 2 reuses, out 3) after 0"),
        "tensor 2, bytes [0, 64): reads a transient value before it is written; command 1");
#undef FIRST
}
END_TEST

TEST(out_on_a_view_stores_only_that_part)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_rows(graph, 1, 0, 2);
    toy_rows(graph, 1, 2, 1);
    toy_node(graph, TOY_SQR, toy_rows(graph, 1, 1, 2));
    assert_sound(plan_of("fused 1: run(in 0, out 2, out 3); unfused 5: run(in 4, out 5) after 0"));
    assert_fault(plan_of("fused 1: run(in 0, out 2); unfused 5: run(in 4, out 5) after 0"),
                 "early-read: command 1 (k) binding in, tensor 4, bytes [32, 48): reads a transient"
                 " value before it is written; command 0 computes it and does not store it");
}
END_TEST

TEST(out_with_gaps_does_not_store_the_gaps)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_columns(graph, 1, 0, 3);
    toy_columns(graph, 1, 0, 1);
    toy_node(graph, TOY_SQR, toy_rows(graph, toy_columns(graph, 1, 1, 1), 0, 2));
    assert_sound(plan_of("fused 1: run(in 0, out 2); unfused 6: run(in 5, out 6) after 0"));
    assert_fault(plan_of("fused 1: run(in 0, out 3); unfused 6: run(in 5, out 6) after 0"),
                 "does not store it");
}
END_TEST

TEST(value_overwritten_in_its_group_need_not_be_stored)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_node(graph, TOY_NEG, toy_node_into(graph, 1, TOY_SQR, 1));
    assert_sound(plan_of("fused 1 2: run(in 0, out 2); unfused 3: run(in 2, out 3) after 0"));
    assert_fault(plan_of("fused 1 2: run(in 0, out 1); unfused 3: run(in 2, out 3) after 0"),
                 "does not store it");
}
END_TEST

TEST(set_rows_leaves_the_old_value_showing)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_node(graph, TOY_SQR, toy_set_rows(graph, 0, 0, 1));
    assert_sound(plan_of("unfused 1: run(in 0, out 1); fused 2 3: run(in 0, in 2, out 3) after 0"));
    assert_fault(plan_of("unfused 1: run(in 0, out 1); fused 2 3: run(in 0, out 3) after 0"),
                 "unbound-read");
    assert_fault(plan_of("fused 1 2: run(in 0, out 2); unfused 3: run(in 2, out 3) after 0"),
                 "does not store it");
}
END_TEST

TEST(group_cannot_keep_a_value_that_another_writes_into)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_node(graph, TOY_SQR, toy_set_rows(graph, 0, 0, 1));
    assert_fault(plan_of("unfused 2: run(in 0, out 2); fused 1 3: run(in 0, in 2, out 3) after 0"),
                 "command 1 computes it and does not store it");
}
END_TEST

TEST(outputs_and_cache_writes_must_be_stored)
{
    start_chain();
    toy_output(graph, toy_rows(graph, 1, 3, 1));
    assert_sound(plan_of("fused 1 2: run(in 0, out 2, out 3)"));
    assert_fault(
        plan_of("fused 1 2: run(in 0, out 2)"),
        "lost-write: command 0 (k), tensor 1, bytes [48, 64): is never written, but output 3");

    start_cache();
    toy_node(graph, TOY_SQR, toy_cpy(graph, 3, 1));
#define FIRST "unfused 2: run(in 0, out 2); unfused 3: run(in 1, out 3) after 0; fused 4 5: "
    assert_sound(plan_of(FIRST "run(in 3, out 4, out 5) after 1"));
    assert_fault(plan_of(FIRST "run(in 3, out 5) after 1"), "but leaf 1 holds it after the run");
#undef FIRST
}
END_TEST

TEST(cache_is_read_after_its_write_though_no_edge_says_so)
{
    start_cache();
    assert_sound(plan_of("unfused 2: run(in 0, out 2); unfused 3: run(in 1, out 3) after 0"));
    assert_fault(plan_of("unfused 3: run(in 1, out 3); unfused 2: run(in 0, out 2) after 0"),
                 "reads a new value of its leaf before it is written; command 1 writes it");
}
END_TEST

TEST(one_command_cannot_have_the_old_and_the_new_value)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 4), cache = toy_state(graph, 4, 4);
    const solder_id old = toy_node(graph, TOY_NEG, cache);
    toy_node(graph, TOY_MUL, old, toy_cpy(graph, x, cache));
    assert_fault(
        plan_of("unfused 3: run(in 0, out 3); fused 2 4: run(in 1, in 3, out 4) after 0"),
        "late-read: command 1 (k) binding in, tensor 1, bytes [0, 64): reads a value after "
        "it is overwritten; command 0 overwrites it");
    assert_fault(plan_of("fused 2 4: run(in 1, in 3, out 4); unfused 3: run(in 0, out 3) after 0"),
                 "early-read");

    solder_plan *split = plan_of("fused 2 4: run(in 1, out 2); unfused 3: run(in 0, out 3) after 0,"
                                 "run(in 2, in 3, out 4) after 1");
    split->commands.at[2].group = 0;
    assert_sound(split);
}
END_TEST

TEST(writes_to_the_same_bytes_keep_their_order)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 4), cache = toy_state(graph, 4, 4);
    toy_set_rows(graph, x, x, toy_set_rows(graph, x, x, cache));
    assert_sound(plan_of("unfused 2: run(in 0, out 2); unfused 3: run(in 0, out 3) after 0"));
    assert_fault(
        plan_of("unfused 3: run(in 0, out 3); unfused 2: run(in 0, out 2) after 0"),
        "write-order: command 1 (k) binding out, tensor 2, bytes [0, 64): writes an older");
}
END_TEST

TEST_EACH(operand_that_may_be_written_is_bound_as_a_read_and_ordered_as_a_write, 2)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 4), m = toy_state(graph, 4, 4);
    toy_node(graph, _i ? TOY_CUSTOM : TOY_OPT_STEP_ADAMW, x, x, m, m, x);
    toy_node(graph, TOY_NEG, m);
    assert_sound(plan_of("unfused 2: run(in 0, in 1, out 2); unfused 3: run(in 1, out 3) after 0"));
    assert_sound(plan_of("unfused 2: run(in 0, in 1, out 1, out 2);"
                         "unfused 3: run(in 1, out 3) after 0"));
    assert_fault(plan_of("unfused 2: run(in 0, in 1, out 2); unfused 3: run(in 1, out 3)"), "race");
    assert_fault(plan_of("unfused 3: run(in 1, out 3); unfused 2: run(in 0, in 1, out 2) after 0"),
                 "early-read");
}
END_TEST
