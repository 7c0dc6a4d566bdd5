#include "tests/runtime/verify/fixture.h"

TEST(scratch_is_written_before_it_is_read)
{
    start_chain();
    assert_sound(plan_of("scratch; fused 1 2: run(in 0, put 0), run(get 0, out 2) after 0"));
    assert_sound(plan_of("scratch; fused 1 2: run(in 0, get 0, put 0, out 2)"));
    assert_fault(plan_of("scratch; fused 1 2: run(in 0, get 0, out 2)"),
                 "binding get, scratch 0, bytes [0, 64): reads a transient value before it is "
                 "written; no command writes it");
    assert_fault(plan_of("scratch; fused 1 2: run(in 0, put 0), run(get 0, out 2)"), "race");
}
END_TEST

TEST(scratch_of_unknown_size_still_orders_its_users)
{
    start_chain();
    solder_plan *plan = plan_of("scratch; fused 1 2: run(in 0, put 0), run(get 0, out 2)");
    plan->scratch.at[0].type = SOLDER_TYPE_UNKNOWN;
    plan->scratch.at[0].bytes = 0;
    assert_fault(plan, "race: command 1 (k) binding get, scratch 0: may read");
}
END_TEST

TEST(plain_scratch_stays_in_its_group)
{
    start_chain();
    assert_fault(plan_of("scratch; fused 1: run(in 0, out 1, put 0);"
                         "fused 2: run(in 1, get 0, out 2) after 0"),
                 "reads scratch that command 0, of another group, wrote last");
}
END_TEST

TEST(scratch_is_large_enough)
{
    start_chain();
    solder_plan *plan = plan_of("encoding 2; fused 1 2: run(in 0, out 2, put 0)");
    assert_sound(plan);
    plan->scratch.at[0].bytes = 60;
    assert_fault(plan, "60 bytes cannot hold 16 elements of f32");
}
END_TEST

TEST(encoding_stands_for_its_value_even_if_that_is_not_stored)
{
    start_chain();
    assert_sound(
        plan_of("encoding 1; fused 1: run(in 0, put 0); fused 2: run(get 0, out 2) after 0"));
    assert_fault(
        plan_of("encoding 0; fused 1: run(in 0, put 0); fused 2: run(get 0, out 2) after 0"),
        "unbound-read");
}
END_TEST

TEST(encoding_is_made_from_a_value_that_its_writer_has)
{
    start_chain();
#define FIRST "encoding 1; unfused 1: run(in 0, out 1); fused 2: "
    assert_sound(plan_of(FIRST "run(in 1, put 0) after 0, run(get 0, out 2) after 1"));
    assert_fault(plan_of(FIRST "run(put 0) after 0, run(get 0, out 2) after 1"),
                 "encodes tensor 1, which it neither reads nor computes");
#undef FIRST
}
END_TEST

TEST(encoding_is_written_once)
{
    start_chain();
    assert_fault(plan_of("encoding 1; fused 1: run(in 0, out 1, put 0);"
                         "fused 2: run(in 1, put 0) after 0, run(get 0, out 2) after 1"),
                 "writes an encoding that command 0 has written already");
}
END_TEST

/* 1: neg(0), 2: sqr(1), 3: relu(1) in place, 4: sqr(1), which sees what 3 left. */
static void start_rewritten_value(void)
{
    start_chain();
    toy_node_into(graph, 1, TOY_RELU, 1);
    toy_node(graph, TOY_SQR, 1);
}

TEST(encoding_written_beside_a_value_goes_stale_with_it)
{
    start_rewritten_value();
#define FIRST                                                                           \
    "encoding 1; fused 1: run(in 0, out 1, put 0); fused 2: run(get 0, out 2) after 0;" \
    "unfused 3: run(in 1, out 3) after 0; fused 4: "
    assert_sound(plan_of(FIRST "run(in 1, out 4) after 2"));
    assert_fault(
        plan_of(FIRST "run(get 0, out 4) after 2"),
        "encodes what node 1 wrote, which is not what tensor 1 holds when node 4 reads it");
#undef FIRST
}
END_TEST

TEST(shared_conversion_goes_stale_too)
{
    start_rewritten_value();
#define FIRST                                                                     \
    "encoding 1; unfused 1: run(in 0, out 1); fused 2: run(in 1, put 0) after 0," \
    "run(get 0, out 2) after 1; unfused 3: run(in 1, out 3) after 1; fused 4: "
    assert_sound(plan_of(FIRST "run(in 1, out 4) after 3"));
    assert_fault(plan_of(FIRST "run(get 0, out 4) after 3"),
                 "early-read: command 1 (k) binding in, tensor 1");
#undef FIRST
}
END_TEST
