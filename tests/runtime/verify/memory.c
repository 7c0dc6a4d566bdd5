/* Races, overlap within a command, addresses and the arena. */
#include "tests/runtime/verify/fixture.h"

TEST(reader_must_wait_for_its_writer_if_only_through_others)
{
    start_chain();
    toy_node(graph, TOY_ADD, 1, 2);
#define FIRST "unfused 1: run(in 0, out 1); unfused 2: run(in 1, out 2) after 0; unfused 3: "
    assert_sound(plan_of(FIRST "run(in 1, in 2, out 3) after 1"));
    assert_fault(plan_of(FIRST "run(in 1, in 2, out 3) after 0"),
                 "race: command 2 (k) binding in, tensor 2, bytes [0, 64): may read a value before "
                 "it is written; command 1 writes it, and no deps order the two");
#undef FIRST
}
END_TEST

TEST(writer_must_wait_for_earlier_readers_of_its_bytes_only)
{
    start_graph(toy_graph());
    const solder_id x = toy_input(graph, 4, 2), cache = toy_state(graph, 4, 4);
    toy_node(graph, TOY_NEG, toy_rows(graph, cache, 0, 2));
    toy_node(graph, TOY_NEG, toy_rows(graph, cache, 1, 2));
    toy_cpy(graph, x, toy_rows(graph, cache, 2, 2));
#define FIRST "unfused 3: run(in 2, out 3); unfused 5: run(in 4, out 5); unfused 7: "
    assert_sound(plan_of(FIRST "run(in 0, out 7) after 1"));
    assert_fault(plan_of(FIRST "run(in 0, out 7) after 0"),
                 "bytes [32, 48): may overwrite a value before it is read; command 1 reads it");
#undef FIRST
}
END_TEST

TEST(out_shares_bytes_with_an_in_only_if_it_says_so)
{
    start_graph(toy_graph());
    toy_input(graph, 4, 4);
    toy_node_into(graph, 0, TOY_NEG, 0);
    assert_sound(plan_of("unfused 1: run(in 0, out 1)"));
    assert_sound(plan_of("fused 1: run(in 0, out 1 reuses)"));
    assert_fault(plan_of("fused 1: run(in 0, out 1)"),
                 "overlap: command 0 (k) binding out, tensor 1, bytes [0, 64): shares bytes with "
                 "binding in, tensor 0, beyond");
    assert_fault(plan_of("fused 1: run(source 0, out 1 reuses overlaps)"), "binding source");
}
END_TEST

TEST(reuses_allows_only_the_same_bytes_in_the_same_layout)
{
    start_chain();
    toy_place(graph, 0, 0);
    toy_place(graph, 2, 16);
    assert_sound(plan_of("fused 1 2: run(in 0, out 2)"));
    assert_sound(plan_of("placed; fused 1 2: run(in 0, out 2 overlaps)"));
    assert_fault(plan_of("placed; fused 1 2: run(in 0, out 2 reuses)"), "bytes [0, 48): shares");

    toy_place(graph, 2, 0);
    assert_sound(plan_of("placed; fused 1 2: run(in 0, out 2 reuses)"));
    graph->tensors.at[2].type = TOY_I32;
    assert_fault(plan_of("placed; fused 1 2: run(in 0, out 2 reuses)"), "overlap");
}
END_TEST

TEST(two_outs_never_share_bytes)
{
    start_graph(toy_graph());
    toy_node(graph, TOY_NEG, toy_input(graph, 4, 4));
    toy_node_into(graph, 1, TOY_SQR, 1);
    assert_fault(plan_of("fused 1 2: run(in 0, out 1, out 2)"), "which is also written");
}
END_TEST

/* Two chains, 0 to 1 to 2 and 0 to 3 to 4, in which 1 and 3 may share bytes. */
static void start_two_chains(void)
{
    start_chain();
    toy_output(graph, toy_node(graph, TOY_SQR, toy_node(graph, TOY_RELU, 0)));
    toy_place(graph, 1, 0);
    toy_place(graph, 3, 32);
}

#define FIRST_CHAIN "unfused 1: run(in 0, out 1); unfused 2: run(in 1, out 2) after 0;"
#define SIDE_BY_SIDE FIRST_CHAIN "unfused 3: run(in 0, out 3); unfused 4: run(in 3, out 4) after 2"
#define ONE_BY_ONE \
    FIRST_CHAIN "unfused 3: run(in 0, out 3) after 1; unfused 4: run(in 3, out 4) after 2"
#define INTERLEAVED                                                     \
    "unfused 1: run(in 0, out 1); unfused 3: run(in 0, out 3) after 0;" \
    "unfused 2: run(in 1, out 2) after 1; unfused 4: run(in 3, out 4) after 1"

TEST(addresses_order_commands_only_in_a_placed_plan)
{
    start_two_chains();
    assert_sound(plan_of(SIDE_BY_SIDE));
    assert_sound(plan_of("placed;" ONE_BY_ONE));
    assert_fault(plan_of("placed;" SIDE_BY_SIDE),
                 "race: command 2 (k) binding out, tensor 3, bytes [0, 32): shares addresses with "
                 "tensor 1");
    graph->details.at[3].buffer = 1;
    assert_sound(plan_of("placed;" SIDE_BY_SIDE));
}
END_TEST

TEST(padding_belongs_to_its_tensor)
{
    start_two_chains();
    toy_place(graph, 3, 64);
    assert_sound(plan_of("placed;" SIDE_BY_SIDE));
    graph->details.at[1].padded_bytes = 80;
    assert_fault(plan_of("placed;" SIDE_BY_SIDE), "shares addresses");
}
END_TEST

TEST(value_keeps_its_address_until_it_is_read)
{
    start_two_chains();
    assert_sound(plan_of(INTERLEAVED));
    assert_fault(plan_of("placed;" INTERLEAVED),
                 "address: command 2 (k) binding in, tensor 1, bytes [32, 64): needs a value after "
                 "its addresses are reused; command 1 writes tensor 3 there");
}
END_TEST

TEST(partial_write_does_not_mend_a_clobbered_value)
{
    start_graph(toy_graph());
    toy_place(graph, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4)), 0);
    toy_node(graph, TOY_SQR, toy_set_rows(graph, 0, 0, 1));
    toy_place(graph, toy_node(graph, TOY_RELU, 0), 0);
    assert_fault(
        plan_of("placed; unfused 1: run(in 0, out 1); unfused 4: run(in 0, out 4) after 0;"
                "unfused 2: run(in 0, out 2) after 1; unfused 3: run(in 2, out 3) after 2"),
        "address: command 2 (k) binding out, tensor 2");
}
END_TEST

TEST(output_keeps_its_address_to_the_end)
{
    start_two_chains();
    toy_output(graph, 1);
    assert_fault(plan_of("placed;" ONE_BY_ONE),
                 "command 2 (k) binding out, tensor 3, bytes [0, 32): reuses the addresses of "
                 "tensor 1, which is read after the run");
}
END_TEST

/* No command computes tensor 2, so the custom op is the first that may write its addresses. */
TEST_EACH(custom_op_may_not_spoil_an_output_through_a_skipped_operand, 2)
{
    start_graph(toy_graph());
    toy_output(graph, toy_place(graph, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4)), 0));
    const solder_tensor_info skipped = {.op = TOY_RELU,
                                        .flags = SOLDER_SKIP,
                                        .rank = 2,
                                        .ne = (const int64_t[]){4, 4},
                                        .src = (const solder_id[]){0},
                                        .src_count = 1};
    toy_place(graph, toy_tensor(graph, skipped), _i ? 0 : 128);
    toy_place(graph, toy_node(graph, TOY_CUSTOM, 2), 64);
    const solder_plan *plan =
        plan_of("placed; unfused 1: run(in 0, out 1); unfused 3: run(in 2, out 3) after 0");
    if (_i)
        assert_fault(plan, "tensor 1, which is read after the run");
    else
        assert_sound(plan);
}
END_TEST

/* The leaf is written in place and then read. Its addresses go to a node after the write, as a host
 * does with an earlier slice's result, or to a node before it. */
TEST(written_leaf_keeps_its_address_unless_a_later_node_has_it)
{
    start_graph(toy_graph());
    toy_place(graph, toy_state(graph, 4, 4), 0);
    toy_node(graph, TOY_SQR, toy_node_into(graph, 0, TOY_NEG, 0));
    toy_place(graph, toy_node(graph, TOY_RELU, 2), 0);
#define IN_ORDER                                                                \
    "placed; unfused 1: run(in 0, out 1); unfused 2: run(in 1, out 2) after 0;" \
    "unfused 3: run(in 2, out 3) after 1"
    assert_sound(plan_of(IN_ORDER));
    toy_output(graph, 1);
    assert_fault(plan_of(IN_ORDER), "tensor 0, which is read after the run");
#undef IN_ORDER

    start_graph(toy_graph());
    toy_place(graph, toy_state(graph, 4, 4), 0);
    toy_place(graph, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4)), 0);
    toy_cpy(graph, 1, 0);
    assert_fault(
        plan_of("placed; unfused 3: run(in 1, out 3); unfused 2: run(in 1, out 2) after 0"),
        "tensor 0, which is read after the run");
}
END_TEST

/* Tensors 1 and 3 share the first 64 bytes. */
static solder_plan *with_arena(solder_plan *plan)
{
    const int64_t offsets[] = {NO_OFFSET, 0, 64, 0, 128};
    plan->arena_offsets = solder_pool_copy(&plan->pool, offsets, sizeof offsets);
    plan->arena_bytes = 192;
    return plan;
}

TEST(arena_reuse_needs_its_deps_and_a_dead_value)
{
    start_two_chains();
    assert_sound(with_arena(plan_of(ONE_BY_ONE)));
    assert_fault(with_arena(plan_of(SIDE_BY_SIDE)), "shares addresses with tensor 1");
    assert_fault(with_arena(plan_of(INTERLEAVED)), "after its addresses are reused");
}
END_TEST

TEST(scratch_in_the_arena_is_kept_apart_too)
{
    start_two_chains();
    solder_plan *plan = with_arena(plan_of("scratch;" ONE_BY_ONE " put 0"));
    plan->arena_bytes = 256;
    plan->scratch.at[0].offset = 192;
    assert_sound(plan);
    plan->scratch.at[0].offset = 0;
    assert_fault(plan, "overlap: command 3 (k) binding put, scratch 0");
}
END_TEST

TEST(arena_holds_every_bound_intermediate)
{
    start_two_chains();
    solder_plan *plan = with_arena(plan_of(ONE_BY_ONE));
    plan->arena_offsets[4] = NO_OFFSET;
    assert_fault(plan, "tensor 4, bytes [0, 64): has no offset in the arena");
}
END_TEST

TEST(nothing_lies_past_the_arenas_end)
{
    start_two_chains();
    solder_plan *plan = with_arena(plan_of(ONE_BY_ONE));
    plan->arena_bytes--;
    assert_fault(plan, "tensor 4, bytes [0, 64): lies outside the arena of 191 bytes");
}
END_TEST

TEST(leaf_is_not_in_the_arena)
{
    start_two_chains();
    solder_plan *plan = with_arena(plan_of(ONE_BY_ONE));
    plan->arena_bytes = 256;
    plan->arena_offsets[0] = 192;
    assert_fault(plan, "tensor 0: has an offset in the arena, but is a leaf");
}
END_TEST

TEST(a_binding_may_span_bytes_that_nobody_stored_and_no_node_reads)
{
    start_graph(toy_graph());
    const solder_id x = toy_place(graph, toy_input(graph, 4, 4), 0);
    toy_place(graph, toy_node(graph, TOY_NEG, x), 64);
    const solder_id whole = toy_place(graph, toy_node(graph, TOY_SQR, x), 64);
    const solder_id row = toy_rows(graph, whole, 0, 1);
    toy_output(graph, toy_place(graph, toy_node(graph, TOY_NEG, row), 128));
    assert_sound(plan_of("placed; unfused 1: run in 0, out 1; fused 2: run after 0, in 0, out 3;"
                         "fused 4: run after 1, in 2, out 4"));
    assert_contains(judge(plan_of("placed; fused 2: run in 0, out 3; unfused 1: run after 0, in 0,"
                                  "out 1; fused 4: run after 1, in 2, out 4"))
                        ->text,
                    "needs a value after its addresses are reused");
}

TEST(a_value_stored_in_part_leaves_the_rest_of_its_addresses_alone)
{
    start_graph(toy_graph());
    const solder_id x = toy_place(graph, toy_input(graph, 4, 4), 32);
    const solder_id whole = toy_place(graph, toy_node(graph, TOY_SQR, x), 0);
    toy_output(graph, toy_rows(graph, whole, 0, 1));
    assert_sound(plan_of("placed; fused 1: run in 0, out 2; run after 0, in 0"));
    assert_contains(judge(plan_of("placed; fused 1: run in 0, out 1; run after 0, in 0"))->text,
                    "needs a value after its addresses are reused");
}
