/* The clauses of the guards that only an unusual rule or graph can reach. */
#include "tests/gen/match/language/fixture.h"

#define X "x = input f32[8, 4] "
#define ROWS(of, from, count) "view(" of ", ne = [8, " #count "], offset = 32 * " #from ")"

TEST(an_out_in_the_same_bytes_does_not_store_an_older_value)
{
    assert_outcome("square", X "m = mul(x, x) y = inplace neg(m) z = abs(m)", "square(x y)");
    assert_outcome("square", X "m = mul(x, x) z = abs(m) y = inplace neg(m)", "outside-reader");
}
END_TEST

TEST(an_out_on_a_view_stores_no_more_than_that_view)
{
    assert_outcome("part", X "n = neg(x) v = " ROWS("n", 0, 2) " output v", "part(x v)");
    assert_outcome("part", X "n = neg(x) v = " ROWS("n", 0, 2) " output v, n", "outside-reader");
}
END_TEST

TEST(an_out_may_not_show_more_than_its_step_wrote)
{
    assert_outcome("part", X "h = " ROWS("x", 0, 2) " n = inplace neg(h) v = " ROWS("n", 0, 2),
                   "part(x=h v)");
    assert_outcome("part", X "h = " ROWS("x", 0, 2) " n = inplace neg(h) v = " ROWS("n", 0, 3),
                   "wiring");
}
END_TEST

TEST(a_write_to_a_leaf_is_needed_though_nobody_reads_it)
{
    assert_outcome("if_needed", X "n = neg(x) y = abs(n)", "if_needed(x y)");
    assert_outcome("if_needed", X "n = inplace neg(x) y = abs(n)", "if_needed(x n y)");
}
END_TEST

#define BOTH(whole, part) X "h = " whole " s = sin(h) c = cos(" part ") "

TEST(a_binding_supplies_only_the_views_that_lie_within_it)
{
    assert_outcome("siblings", BOTH(ROWS("x", 0, 2), ROWS("h", 0, 1)), "siblings(x=h s c)");
    assert_outcome("siblings", BOTH(ROWS("x", 0, 2), ROWS("h", 0, 3)), "wiring");
}
END_TEST

TEST(a_binding_on_a_rewritten_storage_supplies_no_narrower_view)
{
    assert_outcome("siblings", BOTH("abs(x)", ROWS("h", 0, 4)) "z = inplace neg(h)",
                   "siblings(x=h s c)");
    assert_outcome("siblings", BOTH("abs(x)", ROWS("h", 0, 2)) "z = inplace neg(h)", "wiring");
}
END_TEST

#define CACHE "cache = state f32[8, 8] "
#define COPY X CACHE "c = cpy(x, " ROWS("cache", 0, 4) ") "

TEST(a_view_of_a_step_may_not_show_what_the_step_did_not_write)
{
    assert_outcome("reread", COPY "y = neg(" ROWS("c", 0, 4) ")", "reread(x c y)");
    assert_outcome("reread", COPY "y = neg(" ROWS("c", 0, 5) ")", "wiring");
}
END_TEST

TEST(a_step_that_writes_only_some_rows_cannot_be_an_operand)
{
    assert_outcome("reread",
                   X CACHE "rows = input i64[4] c = set_rows(x, rows, cache) "
                           "y = neg(" ROWS("c", 0, 8) ")",
                   "wiring");
}
END_TEST

TEST(a_later_command_reads_back_only_what_was_stored)
{
    assert_outcome("relay", X "n = neg(x) v = " ROWS("n", 0, 4) " y = abs(n)",
                   "hand_over(x v) take_over(n x y)");
    assert_outcome("relay", X "n = neg(x) v = " ROWS("n", 0, 2) " y = abs(n)", "wiring");
}
END_TEST

TEST(a_command_may_not_overwrite_what_a_later_one_reads)
{
    assert_outcome("relay", X "n = inplace neg(x) v = " ROWS("n", 0, 4) " y = abs(n)", "overlap");
}
END_TEST

TEST(an_in_that_no_covered_node_reads_is_refused)
{
    assert_outcome("spare", X "c = abs(x) y = add(x, c)", "spare(x z=c c y)");
    assert_outcome("spare", X "c = abs(x) y = add(x, x)", "wiring");
}
END_TEST

TEST(two_outs_may_not_share_bytes)
{
    assert_outcome("reread", COPY "y = inplace neg(" ROWS("c", 0, 4) ")", "overlap");
}
END_TEST

TEST(a_chain_keeps_one_type_and_one_shape)
{
    assert_outcome("sum_of", X "y = add(add(x, x, type = f16), x, type = f32)", "domain: y is f32");
    assert_outcome("sum_of", X "y = add(add(x, x, ne = [16, 4]), x, ne = [8, 4])",
                   "domain: y does not repeat y");
}
END_TEST

TEST(a_view_has_its_operands_type)
{
    assert_outcome("siblings", X "s = sin(x) retyped = view(x, ne = [8, 4]) c = cos(retyped)",
                   "domain: view has its operand's type");
}
END_TEST

TEST(a_generated_kernel_gets_only_the_shapes_that_it_assumes)
{
    assert_outcome("fork", X "h = " ROWS("x", 0, 4) " s = sin(x) c = cos(h)", "fork(x h s c)");
    assert_outcome("fork", X "h = " ROWS("x", 0, 2) " s = sin(x) c = cos(h)",
                   "domain: s and c have as many elements");
}
END_TEST

#define FILLED \
    "t = input f32[4, 4] x = input f32[4, 2] rows = input i32[2] f = fill(t, value = -inf) "
#define SCATTERED FILLED "m = set_rows(x, rows, f) y = neg(m) "

TEST(a_scatter_into_the_groups_own_value_fuses_until_any_of_it_leaves)
{
    assert_outcome("scattered", SCATTERED, "scattered(x rows t y)");
    assert_outcome("scattered", SCATTERED "z = abs(m)", "outside-reader");
    assert_outcome("scattered", SCATTERED "z = abs(f)", "outside-reader");
    assert_outcome("scattered", SCATTERED "again = set_rows(x, rows, m) z = abs(again)",
                   "outside-reader");
    assert_outcome("scattered_and_stored", SCATTERED "z = abs(m)", "outside-reader");
}
END_TEST

TEST(what_two_stored_scatters_leave_of_a_value_is_still_read)
{
    assert_outcome("scattered_twice",
                   FILLED "m = set_rows(x, rows, f) again = set_rows(x, rows, m) z = abs(again)",
                   "outside-reader");
}
END_TEST

TEST(a_scatter_that_is_an_operand_is_not_also_stored)
{
    assert_outcome("scattered_and_stored", SCATTERED, "wiring");
}
END_TEST

TEST(a_scatter_that_is_an_operand_goes_into_nothing_but_the_groups_own_value)
{
    assert_outcome("scattered_into_any", FILLED "y = add(set_rows(x, rows, f), neg(t))", "wiring");
}
END_TEST

TEST(a_scatter_is_an_operand_only_in_a_group_of_one_command)
{
    assert_outcome("scattered_too_soon", SCATTERED, "wiring");
}
END_TEST

TEST(a_scatter_may_not_keep_what_an_outsider_wrote_since)
{
    assert_outcome("scattered", FILLED "other = cpy(t, f) m = set_rows(x, rows, f) y = neg(m)",
                   "wiring");
}
END_TEST

TEST(grouped_routing_is_one_command)
{
    const solder_plan *plan = plan_with(
        "topk_groups",
        "l = input f32[16, 3] b = weight f32[16] p = sigmoid(l) g = reshape(add(p, b), ne = [4, 4, "
        "3]) "
        "two = view(argsort(g, order = desc), ne = [2, 4, 3], nb = [4, 16, 64]) "
        "top = reshape(get_rows(reshape(g, ne = [1, 4, 4, 3]), two), ne = [2, 4, 3]) "
        "score = reshape(sum_rows(top), ne = [4, 3]) "
        "best = view(argsort(score, order = desc), ne = [2, 3], nb = [4, 16]) "
        "m = reshape(set_rows(get_rows(g, best), best, fill(g, value = -inf)), ne = [16, 3]) "
        "ids = view(argsort(m, order = desc), ne = [2, 3], nb = [4, 64]) "
        "w = get_rows(reshape(p, ne = [1, 16, 3]), ids)");
    ck_assert_uint_eq(solder_plan_count(plan), 1);
}
END_TEST
