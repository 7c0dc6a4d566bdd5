/* What cannot be composed is an error that names the step and the reason. */
#include "tests/support/rules.h"
#include "tests/support/test.h"

typedef struct {
    const char *steps, *bindings;
    const char *error;
} Fault;

static const Fault faults[] = {
    {"y = cumsum(x)", "in x, out y", "cumsum has no formula"},
    {"y = neg(x)", "in x: any strided, out y", "'x' in a quantized type with any strides"},
    {"y = neg(x)", "in x: f32|q2_K, out y", "cannot read 'x' as q2_K"},
    {"y = cpy(x, c)", "in x, out y: q4_K", "cannot write 'y' as q4_K"},
    {"y = cpy(x, c)", "in x: q8_0, out y: q8_0 reuses(x)", "'y' in the place of 'x'"},
    {"y = cpy(x, c)", "in x: f16|q8_0, out y: f16|q4_0 reuses(x)", "both may be quantized"},
    {"y = sum_rows(x)", "in x, out y: q8_0", "so it cannot be quantized"},
    {"y = add{2,4}(x, z)", "in x, in z: q8_0, out y", "cannot read 'z' in a quantized type"},
    {"y = rope(x, pos, freq)", "in x, in pos: i32, in freq: q8_0, out y",
     "'freq' cannot be quantized"},
    {"y = mul_mat(w, x)", "in w as q8_0, in x, out y", "its weights must be bound"},
    {"y = cont(x)", "in x: i32, out y: i32", "cannot write 'y' as i32"},
    {"y = neg(x)", "in x, out y, out y as q8_K", "cannot write 'y_q8_K' as q8_K"},
    {"y = neg(x)", "in x, out y: overlaps(x)", "over just any part of 'x'"},
    {"y = get_rows(x, ids)", "in x, in ids, out y", "'ids' as indices of type f32"},
    {"y = get_rows(x, reshape(ids))", "in x, in ids: i32, out y", "'y': its indices must be bound"},
    {"y = get_rows(x, ids)", "in x, in ids: i32, out y: reuses(x)", "'y' in the place of 'x'"},
    {"y = set_rows(x, at, c)", "in x, in at: i64, out y: reuses(x)", "'y' in the place of 'x'"},
    {"y = add{1,3}(slices(neg(x), 1))", "in x, out y: reuses(x)", "'y' in the place of 'x'"},
    {"c = set_rows(x, at, cache) y = neg(c)", "in x, in at: i64, out c, out y",
     "'c': it writes only some rows"},
    {"y = cont(transpose(neg(x)))", "in x, out y: reuses(x)", "'y' in the place of 'x'"},
    {"n = rms_norm(x) y = swiglu(n)", "in x, out y", "'n': it reduces rows, but is then halved"},
    {"s = sum_rows(x) y = cont(transpose(s))", "in x, out y", "'s': it gives one element"},
    {"y = concat(x, z)", "in x, in z, out y: reuses(x)", "'y' in the place of 'x'"},
    {"y = rms_norm(concat(x, z, dim = 0))", "in x, in z, out y", "'y': it needs whole rows"},
    {"y = sum_rows(concat(x, z))", "in x, in z, out y", "is computed in parts"},
    {"y = add(concat(x, z), concat(z, x))", "in x, in z, out y", "another such step"},
    {"y = neg(concat(x, z) or x)", "in x, in z, out y", "this concat: it cannot be optional"},
    {"y = mul_mat(w, concat(x, z))", "in w, in x, in z, out y", "cannot come before a product"},
    {"y = group_norm(concat(x, z))", "in x, in z, out y", "another such step"},
    {"y = group_norm(rms_norm(x))", "in x, out y", "in a kernel that reduces groups"},
    {"y = group_norm|norm(x)", "in x, out y", "one of a set of ops"},
    {"n = neg(g) y = mul(x, broadcast n)", "in x, in g, out n, out y", "'n': it is repeated"},
    {"y = sum_rows(reshape(sum_rows(x)))", "in x, out y", "where the kernel needs whole rows"},
    {"y = add(sum_rows(x), rms_norm(z))", "in x, in z, out y", "this rms_norm: it reduces a value"},
    {"y = add{2,4}(sum_rows(x), z)", "in x, in z, out y", "'y': its terms have only one element"},
    {"y = add{1,3}(slices(add{2,4}(x, z), 1))", "in x, in z, out y", "a chain inside the slices"},
};

static const char *rule_of(const char *steps, const char *bindings)
{
    return TEXT(" rule r { %s generate(%s) }", steps, bindings);
}

TEST_EACH(a_kernel_that_cannot_be_written_says_why, COUNT_OF(faults))
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *rule = rule_of(faults[_i].steps, faults[_i].bindings);
    ck_assert_ptr_null(generate_rules(diagnostics, rule, (GenerateOptions){0}));
    assert_contains(printed(diagnostics), faults[_i].error);
    ck_assert_uint_eq(diagnostics->errors, 1);
}
END_TEST

static const struct {
    const char *op, *error;
} misshapen_ops[] = {
    {"ne = _ formula = in_row(x, i0 - 1)", "reads both rows and single elements"},
    {"ne = [1, x.ne[1]] formula = in_row(x, 0)", "reads both rows and single elements"},
    {"ne = [1, x.ne[1]] formula = x / sum(x)", "reads both rows and single elements"},
    {"ne = [x.ne[0] / 2] formula = sum(x)", "keep its operand's shape or give one element a row"},
};

TEST_EACH(an_op_along_rows_keeps_their_shape_or_gives_one_element_for_each, COUNT_OF(misshapen_ops))
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *text =
        TEXT(" op own(x) { %s }%s", misshapen_ops[_i].op, rule_of("y = own(x)", "in x, out y"));
    ck_assert_ptr_null(generate_rules(diagnostics, text, (GenerateOptions){0}));
    assert_contains(printed(diagnostics), misshapen_ops[_i].error);
}
END_TEST

static const char *kernel_of(const char *steps, const char *bindings)
{
    return generated_from(rule_of(steps, bindings), (GenerateOptions){0})->kernels.text;
}

/* Each level repeats the one below in two ways, which doubles its ports. */
TEST(a_kernel_that_would_grow_exponentially_meets_a_limit)
{
    const char *steps = "v0 = neg(x)";
    for (int i = 1; i <= 30; i++) {
        steps = TEXT("%s v%d = sub(repeat(v%d), repeat(v%d))", steps, i, i - 1, i - 1);
        if (i == 3)
            assert_contains(kernel_of(steps, "in x, out v3"), "compute_r");
    }
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(
        generate_rules(diagnostics, rule_of(steps, "in x, out v30"), (GenerateOptions){0}));
    assert_contains(printed(diagnostics), "past the limit of");
}
END_TEST

TEST(nested_joins_meet_a_limit)
{
    const char *steps = "v0 = neg(x)";
    for (int i = 1; i <= 30; i++)
        steps = TEXT("%s v%d = concat(v%d, v%d)", steps, i, i - 1, i - 1);
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(
        generate_rules(diagnostics, rule_of(steps, "in x, out v30"), (GenerateOptions){0}));
    assert_contains(printed(diagnostics), "past the limit of 32 stages");
}
END_TEST

TEST(strides_are_loaded_only_for_a_layout_that_has_them)
{
    assert_contains(kernel_of("y = neg(x)", "in x, out y"), "/* x */ {SOLDER_DENSE_PORT");
    assert_contains(kernel_of("y = neg(x)", "in x: rows, out y"), "/* x */ {SOLDER_AXES_PORT");
    ck_assert(!strstr(kernel_of("y = fill(x)", "in x: rows, out y"), "/* x */ {"));
}
END_TEST

TEST(options_do_not_multiply_the_code)
{
    const char *plain = "x", *optional = "x";
    for (int i = 0; i < 8; i++) {
        plain = TEXT("sqr(%s)", plain);
        optional = TEXT(i ? "sqr|neg?(%s)" : "sqr(%s)", optional);
    }
    ck_assert_uint_lt(strlen(kernel_of(TEXT("y = %s", optional), "in x, out y")),
                      2 * strlen(kernel_of(TEXT("y = %s", plain), "in x, out y")));
}
END_TEST
