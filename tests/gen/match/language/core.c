/* Steps, conditions and strict defaults. */
#include "tests/gen/match/language/fixture.h"

#define X "x = input f32[8, 4] "
#define NORM X "n = rms_norm(x, eps = 0.25) "

TEST(operands_of_mul_match_in_either_order)
{
    assert_outcome("rms_mul", NORM "w = weight f32[8, 4] y = mul(n, w)", "rms_mul(x w y eps=0.25)");
    assert_outcome("rms_mul", NORM "w = weight f32[8, 4] y = mul(w, n)", "rms_mul(x w y eps=0.25)");
    assert_outcome("rms_mul", X "y = mul(x, x)", "miss: an operand of y is rms_norm");
}
END_TEST

TEST(a_repeated_name_is_one_value)
{
    assert_outcome("square", X "y = neg(mul(x, x))", "square(x y)");
    assert_outcome("square", X "y = neg(mul(x, abs(x)))", "miss: mul has x as its operand");
}
END_TEST

TEST(a_free_operand_cannot_be_a_covered_step)
{
    assert_outcome("rms_mul", NORM "y = mul(n, n)", "wiring");
}
END_TEST

TEST(a_second_sink_is_found_through_users_and_views)
{
    assert_outcome("siblings", X "c = cos(view(x, ne = [8])) s = sin(x)", "siblings(x s c)");
    assert_outcome("siblings", X "c = cos(view(x, ne = [8])) s = sin(neg(x))", "miss: s is sin");
}
END_TEST

TEST(a_view_is_contiguous_and_at_offset_zero)
{
    assert_outcome("siblings", X "s = sin(x) c = cos(view(x, ne = [8], offset = 32))",
                   "domain: view is at offset 0");
    assert_outcome("siblings", X "s = sin(x) c = cos(view(x, ne = [4, 4], nb = [4, 32]))",
                   "domain: view is contiguous");
}
END_TEST

TEST(a_binding_takes_only_the_types_and_layouts_that_it_names)
{
    assert_outcome("rms_mul", NORM "w = weight f16[8] y = mul(n, w)", "rms_mul(x w y eps=0.25)");
    assert_outcome("rms_mul", NORM "w = weight bf16[8] y = mul(n, w)", "domain: w is f16|f32");
    assert_outcome("rms_mul",
                   NORM
                   "v = weight f32[16, 4] w = view(v, ne = [8, 4], nb = [4, 64]) y = mul(n, w)",
                   "rms_mul(x w y eps=0.25)");
    assert_outcome("rms_mul", NORM "v = weight f32[4, 8] y = mul(n, transpose(v))",
                   "domain: w has contiguous rows");
    assert_outcome("square", "v = input f32[4, 8] x = transpose(v) y = neg(mul(x, x))",
                   "domain: x is contiguous");
}
END_TEST

TEST(only_what_is_marked_is_broadcast_and_only_along_its_axes)
{
    assert_outcome("rms_mul", NORM "w = weight f32[1, 4] y = mul(n, w)",
                   "domain: y does not repeat w along other axes");
    assert_outcome("rms_mul", NORM "w = weight f32[8, 4, 2] y = mul(w, n)",
                   "domain: y does not repeat n");
}
END_TEST

TEST(an_unbound_step_is_f32)
{
    assert_outcome("square", X "y = neg(mul(x, x, type = f16), type = f32)", "domain: mul is f32");
}
END_TEST

TEST(a_fixed_attribute_is_a_miss_and_an_unmentioned_one_a_refusal)
{
    assert_outcome("unbiased", X "y = scale(neg(x), factor = 0.1)", "unbiased(x y)");
    assert_outcome("unbiased", X "y = scale(neg(x), factor = 0.2)", "miss: factor = 0.1");
    assert_outcome("unbiased", X "y = scale(neg(x), factor = 0.1, bias = 1)",
                   "domain: y.bias is 0");
}
END_TEST

TEST(a_param_that_the_table_does_not_name_refuses)
{
    assert_outcome("unbiased", X "odd = scale(neg(x), factor = 0.1)",
                   "domain: y has no param that the op table does not name");
}
END_TEST

#define SCAN(attributes)                                                                       \
    "s = state f32[4, 2, 2] x = input f32[2, 2, 3] dt = input f32[2, 3] a = weight f32[1, 2] " \
    "b = input f32[4, 1, 3] c = input f32[4, 1, 3] ids = input i32[1] "                        \
    "y = ssm_scan(s, x, dt, a, b, c, ids" attributes ")"

TEST(an_attribute_is_at_its_default_in_releases_before_it)
{
    assert_outcome("scan", SCAN(""), "scan(s x dt a b c ids y)");
    assert_outcome("scan", SCAN(", snapshots = 1"), "scan(s x dt a b c ids y)");
    assert_outcome("scan", SCAN(", snapshots = 2"), "domain: y.snapshots is 1");
}
END_TEST

TEST(an_optional_operand_is_there_exactly_if_the_rule_names_it)
{
#define MASK X "mask = input f32[8, 4] sinks = weight f32[1] "
    assert_outcome("masked", MASK "y = soft_max(x, mask, scale = 2)", "masked(x mask y)");
    assert_outcome("masked", MASK "y = soft_max(x)", "miss: y has the operand mask");
    assert_outcome("masked", MASK "y = soft_max(x, mask, sinks)", "domain: y has no operand sinks");
}
END_TEST

TEST(a_condition_that_overflows_or_divides_by_zero_is_false)
{
    assert_outcome("arithmetic", "x = input f32[9, 2] y = neg(x)",
                   "arithmetic(x y share=-9 half=4.5)");
    assert_outcome("arithmetic", "x = input f32[9, 1] y = neg(x)", "miss: 64 / (x.ne[1] - 1) >= 0");
    assert_outcome("arithmetic", "x = input f32[9, 2, 2] y = neg(x)",
                   "miss: x.ne[2] * 4611686018427387904 != 0");
}
END_TEST

TEST(a_scalar_that_divides_by_zero_refuses)
{
    assert_outcome("arithmetic", "x = input f32[9, 2, 1, 2] y = neg(x)",
                   "domain: no scalar or size overflows or divides by zero");
}
END_TEST
