/* Patterns that match in more than one way, and rules with more than one command. */
#include "tests/gen/match/language/fixture.h"

#define X "x = input f32[8, 4] "
#define AB "a = input f32[8, 4] b = input f32[8, 4] "

TEST(a_set_passes_on_its_choice_and_its_members_attributes)
{
    assert_outcome("gate", X "z = neg(x) y = mul(z, leaky_relu(x, negative_slope = 0.5))",
                   "gate(x z y act=leaky_relu slope=0.5 join=mul)");
    assert_outcome("gate", X "z = neg(x) y = sub(sigmoid(x), z)",
                   "gate(x z y act=sigmoid slope=0 join=sub)");
}
END_TEST

TEST(only_the_members_that_commute_are_commuted)
{
    assert_outcome("gate", X "z = neg(x) y = sub(z, sigmoid(x))",
                   "miss: a is silu|sigmoid|leaky_relu");
}
END_TEST

#define LANES(rows)                                                               \
    "x = input f32[4] wg = weight f32[4, " rows "] wu = weight f32[4, " rows "] " \
    "bg = weight f32[" rows "] bu = weight f32[" rows "] g = mul_mat(wg, x) u = mul_mat(wu, x) "

TEST(optional_steps_can_be_linked)
{
    assert_outcome("lanes", LANES("8") "y = swiglu(g, u)", "lanes(x wg wu y)");
    assert_outcome("lanes", LANES("8") "y = swiglu(add(g, bg), add(bu, u))",
                   "lanes(x wg wu bg bu y)");
    assert_outcome("lanes", LANES("8") "y = swiglu(add(g, bg), u)", "miss: has(bg) == has(bu)");
}
END_TEST

TEST(a_condition_that_reads_an_absent_value_holds)
{
    assert_outcome("lanes", LANES("6") "y = swiglu(g, u)", "lanes(x wg wu y)");
    assert_outcome("lanes", LANES("6") "y = swiglu(add(g, bg), add(u, bu))", "miss: bg.ne[0] == 8");
}
END_TEST

TEST(an_optional_sink_falls_away_when_a_guard_refuses_it)
{
    assert_outcome("scaled", X "n = neg(x) s = scale(n, factor = 2)",
                   "scaled(x s there=1 factor=2)");
    assert_outcome("scaled", X "n = neg(x) s = scale(n, factor = 2) output n",
                   "scaled(x s=n there=0 factor=0)");
}
END_TEST

TEST(a_step_has_its_bindings_type_only_when_it_is_the_one_bound)
{
    assert_outcome("cast", X "c = cpy(neg(x), type = f16)", "cast(x c cast=1)");
    assert_outcome("cast", X "c = neg(x, type = f16)", "cast(x c cast=0)");
    assert_outcome("cast", X "n = neg(x, type = f16) c = cpy(n, type = f16)", "cast(x c=n cast=0)");
}
END_TEST

#define TAIL "s = add(a, b) n = rms_norm(s, eps = 0.5) w = weight f32[1] y = mul(n, w) "

TEST(an_optional_block_is_all_there_or_not_at_all)
{
    assert_outcome("tail", AB TAIL, "tail(a b w s y eps=0.5)");
    assert_outcome("tail", AB TAIL "output n", "tail(a b s eps=0)");
    assert_outcome("tail", AB "s = add(a, b) n = rms_norm(s)", "tail(a b s eps=0)");
}
END_TEST

TEST(a_blocks_condition_applies_only_with_the_block)
{
    assert_outcome("tail", "a = input f32[6] b = input f32[6] " TAIL, "tail(a b s eps=0)");
}
END_TEST

TEST(a_block_can_sit_between_steps_and_repeat_an_intermediate)
{
    assert_outcome("weights", X "w = exp(x) y = neg(div(w, sum_rows(w)))",
                   "weights(x y normalized=1)");
    assert_outcome("weights", X "y = neg(exp(x))", "weights(x y normalized=0)");
    assert_outcome("weights", X "y = neg(div(exp(x), sum_rows(x)))",
                   "miss: total has w as its operand");
}
END_TEST

TEST(the_largest_alternative_wins_and_is_named)
{
    assert_outcome("either", X "y = neg(relu(x))", "either(l=x y kind=relu)");
    assert_outcome("either", X "y = neg(abs(x))", "either(l=x y kind=abs)");
    assert_outcome("either", X "l = sin(x) y = neg(l)", "either(l y kind=none)");
}
END_TEST

#define PRODUCTS(other)                                                                       \
    "x = input f32[4, 2] x2 = input f32[4, 2] wq = weight f32[4, 16] wk = weight f32[4, 16] " \
    "pos = input i32[2] freq = weight f32[4] rows = input i64[2] cache = state f16[16, 9] "   \
    "mq = mul_mat(wq, x) mk = mul_mat(wk, " other ") "
#define ROPES(q, k)                                                          \
    "q = rope(reshape(reshape(mq, ne = [32]), ne = [8, 2, 2]), pos, " q ") " \
    "k = rope(reshape(mk, ne = [8, 2, 2]), pos, " k ") "                     \
    "c = set_rows(view(k, ne = [16, 2]), rows, cache) "

TEST(context_joins_sinks_through_reshapes_and_stays_uncovered)
{
    assert_outcome("ropes", PRODUCTS("x") ROPES("mode = neox", "mode = neox"),
                   "ropes(mq mk pos rows q c dims=8)");
    ck_assert_uint_eq(
        solder_plan_count(plan_with("ropes", PRODUCTS("x") ROPES("mode = neox", "mode = neox"))),
        3);
    assert_outcome("ropes", PRODUCTS("x2") ROPES("mode = neox", "mode = neox"), "coverage");
}
END_TEST

TEST(context_that_computes_nothing_is_found_from_either_side)
{
    assert_outcome("beside", "x = input f32[4] c = abs(x) y = neg(x)", "beside(x y)");
    assert_outcome("beside", "x = input f32[4] c = abs(x, ne = [0]) y = neg(x)", "beside(x y)");
    assert_outcome("beside", "x = input f32[4] y = neg(x)", "miss: c is abs");
}
END_TEST

TEST(an_optional_operand_is_one_value_wherever_it_appears)
{
    assert_outcome("ropes", PRODUCTS("x") ROPES("freq, mode = neox", "freq, mode = neox"),
                   "ropes(mq mk pos freq rows q c dims=8)");
    assert_outcome("ropes", PRODUCTS("x") ROPES("freq, mode = normal", "mode = normal"),
                   "miss: q.mode == neox");
}
END_TEST

TEST(all_attributes_are_compared_at_once)
{
    assert_outcome("ropes", PRODUCTS("x") ROPES("mode = neox, beta_slow = 2", "mode = neox"),
                   "coverage");
}
END_TEST

TEST(an_out_with_a_question_mark_is_stored_only_if_needed)
{
    assert_outcome("ropes", PRODUCTS("x") ROPES("mode = neox", "mode = neox") "output k",
                   "ropes(mq mk pos rows q k c dims=8)");
}
END_TEST

#define ABCD AB "c = input f32[1, 4] d = input f32[8, 4] "

TEST(a_chain_lists_its_terms_in_order_up_to_its_bounds)
{
    assert_outcome("sum_of", ABCD "y = add(add(a, b), c)", "sum_of(a terms=b terms=c y count=2)");
    assert_outcome("sum_of", ABCD "y = add(d, add(add(a, b), c))",
                   "sum_of(a terms=b terms=c terms=d y count=3)");
    assert_outcome("sum_of", ABCD "y = add(add(add(a, b), c), d) z = add(y, a)",
                   "sum_of(a terms=b terms=c terms=d y count=3)");
    assert_outcome("sum_of", ABCD "y = add(a, b)", "nothing");
}
END_TEST

TEST(a_reader_of_what_overwrote_a_link_does_not_cut_the_chain_short)
{
    assert_outcome("sum_of", ABCD "l = add(add(a, b), c) y = inplace add(l, d) z = neg(l)",
                   "sum_of(a terms=b terms=c terms=d y count=3)");
    assert_outcome("sum_of", ABCD "l = add(add(a, b), c) y = add(l, d) z = neg(l)",
                   "sum_of(a terms=b terms=c y=l count=2)");
}
END_TEST

TEST(conditions_and_defaults_apply_to_each_element_of_a_list)
{
    assert_outcome("sum_of", AB "c = input f32[8] y = add(add(a, b), c)",
                   "miss: terms.ne[1] == a.ne[1]");
    assert_outcome("sum_of", AB "c = input f16[8, 4] y = add(add(a, b), c)",
                   "domain: terms is f32");
    assert_outcome("sum_of", AB "odd = add(a, b) y = add(odd, b)",
                   "domain: y has no param that the op table does not name");
}
END_TEST

#define PLANE(offset) "view(m, ne = [8, 2], nb = [4, 96], offset = " offset ")"
#define EXPERTS "e = input f32[8, 3, 2] w = input f32[1, 3, 2] m = mul(e, w) "

TEST(a_chain_over_slices_takes_every_one_in_order)
{
    assert_outcome("experts",
                   EXPERTS "y = add(add(" PLANE("0") ", " PLANE("32") "), " PLANE("64") ")",
                   "experts(e w y count=3)");
    assert_outcome("experts",
                   EXPERTS "y = add(add(" PLANE("0") ", " PLANE("64") "), " PLANE("32") ")",
                   "miss: y takes every slice of m along axis 1, in order");
    assert_outcome("experts", EXPERTS "y = add(" PLANE("0") ", " PLANE("32") ")",
                   "miss: y takes every slice of m along axis 1, in order");
}
END_TEST

TEST(a_slice_keeps_its_operands_strides_and_names_sizes)
{
    assert_outcome("upper_half", X "y = neg(view(x, ne = [3, 4], nb = [4, 32], offset = 16))",
                   "upper_half(x y width=3)");
    assert_outcome("upper_half", X "y = neg(view(x, ne = [3, 4], nb = [4, 32], offset = 12))",
                   "miss: slice(x, 0, D / 2, N)");
    assert_outcome("upper_half", X "y = neg(view(x, ne = [3, 4], offset = 16))",
                   "miss: slice is a slice of x along axis 0");
}
END_TEST

TEST(axes_that_a_shape_leaves_out_are_one)
{
    assert_outcome(
        "upper_half",
        "x = input f32[8, 1, 2] y = neg(view(x, ne = [4, 1, 2], nb = [4, 32, 32], offset = 16))",
        "miss: x: [D, _]");
}
END_TEST

#define SNAPSHOT(width, owner)                                                           \
    "table = state f32[" width ", 2] other = state f32[" width ", 2] id = input i32[1] " \
    "c = cpy(neg(get_rows(table, id)), view(" owner ", ne = [" width "]))"

TEST(conditions_can_ask_about_storage_and_ask_the_host)
{
    assert_outcome("snapshot", SNAPSHOT("8", "table"), "snapshot(table id c)");
    assert_outcome("snapshot", SNAPSHOT("8", "other"), "miss: same_storage(c, table)");
    assert_outcome("snapshot", SNAPSHOT("128", "table"), "miss: narrower(table, 100)");
}
END_TEST

#define SUM(rows)                                         \
    "a = input f32[33, " rows "] b = input f32[33, " rows \
    "] s = add(a, b) y = rms_norm(s, eps = 0.5)"

TEST(the_first_variant_that_applies_is_taken)
{
    assert_outcome("two_passes", SUM("1"), "partial(a b s sums[12]) finish(s sums[12] y eps=0.5)");
    assert_outcome("two_passes", SUM("2"), "two_passes(a b s y y_eps=0.5)");
    assert_outcome("two_passes", SUM("8"), "miss: a variant applies");
}
END_TEST

TEST(a_generated_kernel_gets_every_attribute_choice_and_presence)
{
    assert_outcome("written", X "y = scale(relu(x), factor = 2, bias = 3)",
                   "written(x y a_op=relu y_scale_factor=2 y_scale_bias=3 has_y_scale=1)");
    assert_outcome("written", X "y = silu(x)",
                   "written(x y a_op=silu y_scale_factor=0 y_scale_bias=0 has_y_scale=0)");
}
END_TEST

TEST(an_encoding_is_written_only_if_a_later_command_reads_it)
{
    assert_outcome("encodes",
                   "h = input f32[32] w = weight q4_0[32, 32] z = silu(mul_mat(w, h)) y = "
                   "mul_mat(w, z) output y",
                   "encodes(w h_q8_1[36] z z_q8_1[36]) encodes(w h_q8_1[36] y)");
}
END_TEST
