#include "gen/examples/extent.h"
#include "tests/gen/examples/fixture.h"
#include "tests/support/test.h"

#define X "x = input f32[64, 4]\n"

static const TestGraph *graph_of(const char *body)
{
    const Example *example = example_of(body);
    ck_assert_msg(example, "%s", messages_of(&diagnostics));
    return example->graph;
}

static const TestTensor *last_of(const TestGraph *graph)
{
    return graph->tensors.at[graph->tensors.count - 1];
}

static const struct {
    const char *steps, *shape;
    int64_t row_stride, offset;
    int32_t base;
} windows[] = {
    {"y = mul_mat(weight q8_0[64, 10], x)", "f32[10, 4]", 40, 0, 2},
    {"y = swiglu(x)", "f32[32, 4]", 128, 0, 1},
    {"y = cpy(x, type = f16)", "f16[64, 4]", 128, 0, 1},
    {"c = state f16[256] y = cpy(x, c)", "f16[256]", 512, 0, 1},
    {"y = soft_max(x, _, weight f32[1])", "f32[64, 4]", 256, 0, 2},
    {"y = sum(x, ne = [2, 2])", "f32[2, 2]", 8, 0, 1},
    {"y = clamp(x)", "f32[64, 4]", 256, 0, 0},
    {"y = inplace neg(slice(x, 0, 8, 16))", "f32[16, 4]", 256, 32, 0},
    {"y = view(x, ne = [8, 2], nb = [4, 2 * x.nb[1]], offset = 16)", "f32[8, 2]", 512, 16, 0},
    {"y = view(view(x, ne = [64], offset = 256), ne = [8], offset = 4)", "f32[8]", 32, 260, 0},
    {"y = transpose(x)", "f32[4, 64]", 4, 0, 0},
    {"y = permute(reshape(x, ne = [32, 2, 4]), axes = [1, 2, 0])", "f32[4, 32, 2]", 4, 0, 0},
    {"y = flat(reshape(x, ne = [32, 2, 4]))", "f32[64, 4]", 256, 0, 0},
    {"y = arange(start = 1, stop = 4, stride = 0.7)", "f32[5]", 20, 0, 1},
};

TEST_EACH(a_step_gets_its_window, COUNT_OF(windows))
{
    const TestTensor *y = last_of(graph_of(arena_format(&arena, X "%s", windows[_i].steps)));
    ck_assert_str_eq(describe_shape(&arena, y), windows[_i].shape);
    ck_assert_int_eq(y->nb[1], windows[_i].row_stride);
    ck_assert_int_eq(y->offset, windows[_i].offset);
    ck_assert_int_eq(y->base, windows[_i].base);
}

static const struct {
    const char *steps, *message;
} faults[] = {
    {"y = mul_mat(weight f32[32, 8], x)", "needs w.ne[0] == x.ne[0]\nhere w is f32[32, 8], x is"},
    {"y = add(x, input f32[5])", "each size of b to divide"},
    {"y = swiglu(x, input f32[64])", "operands of one shape"},
    {"y = reshape(x, ne = [63])", "as many elements"},
    {"y = reshape(transpose(x), ne = [256])", "a contiguous operand"},
    {"y = view(x)", "add ne = [...]"},
    {"y = view(x, ne = [64], offset = 1000)", "ends at byte 1256 of a storage of 1024"},
    {"y = permute(x, axes = [0, 0, 1, 2])", "each of the axes"},
    {"y = slice(x, 1, 3, 2)", "inside f32[64, 4]"},
    {"y = inplace sum_rows(x)", "to work in place"},
    {"y = input q8_0[48]", "whole number of its type's blocks"},
    {"y = range(x, low = 0, high = 1)", "range takes a new leaf"},
    {"y = range(input f32[4], low = 1, high = 1)", "needs low < high"},
    {"y = range(input f32[4], low = 0)", "does not state its high"},
    {"y = input f32[-1]", "negative size"},
    {"y = input f32[4000000000, 4000000000, 4000000000]", "past a test's limit"},
    {"y = input f32[1, 1, 1, 1, 1]", "from 1 to 4 axes"},
    {"y = input f32[1 / 0]", "division by zero"},
    {"y = input f32[9223372036854775807 + 1]", "does not fit 64 bits"},
    {"y = pool_1d(x, stride0 = 0)", "cannot shape this step: division by zero"},
    {"y = input f33[4]", "did you mean 'f32'?"},
    {"y = rms_nrom(x)", "did you mean 'rms_norm'?"},
    {"y = rms_norm(x, esp = 1)", "'esp' is not a setting here"},
    {"y = rms_norm(x, eps = _)", "a definite value"},
    {"y = concat(x, x, dim = 0.5)", "a whole number"},
    {"y = add(x)", "lacks its operand 'b'"},
    {"y = neg(x, x)", "too many operands"},
    {"y = neg(bias)", "'bias' is not defined above"},
    {"x = neg(x)", "'x' is defined twice"},
    {"y = neg|abs(x)", "belongs in a rule"},
    {"where x.ne[0] == 1", "belongs in a rule"},
    {"y = transpose(x) place y = 0", "no storage of its own"},
    {"graph \"plain.json\"", "and not both"},
    {"extern fit = false", "did you mean 'fits'?"},
    {"expect other fires", "this file has no rule 'other'"},
    {"expect r refused overlaps", "did you mean 'overlap'?"},
};

TEST_EACH(a_fault_is_one_diagnostic_with_its_cause, COUNT_OF(faults))
{
    ck_assert_ptr_nonnull(example_of(X));
    ck_assert_ptr_null(example_of(arena_format(&arena, X "%s", faults[_i].steps)));
    assert_contains(messages_of(&diagnostics), faults[_i].message);
    ck_assert_uint_eq(diagnostics.errors, 1);
}

TEST(a_captured_graph_is_found_beside_the_rule_file)
{
    ck_assert_str_eq(example_of("graph \"plain.json\"")->captured, "tests/cases/plain.json");
    ck_assert_ptr_null(example_of("graph \"missing.json\""));
    assert_contains(messages_of(&diagnostics), "cannot read 'tests/cases/missing.json'");
}

TEST(users_of_a_faulty_step_are_not_blamed)
{
    example_of(X "y = add(x) z = neg(y) output z, view(x, ne = y.ne) place z = 0");
    ck_assert_uint_eq(diagnostics.errors, 1);
}

TEST(an_attribute_is_stated_or_typical_or_at_its_default)
{
    const TestGraph *graph = graph_of(X "a = scale(x) b = argsort(x, order = desc)");
    ck_assert_double_eq(graph->tensors.at[1]->attributes[0], 0.5);
    ck_assert_double_eq(graph->tensors.at[1]->attributes[1], 0);
    ck_assert_double_eq(graph->tensors.at[2]->attributes[0], 1);
}

TEST(stating_a_newer_attribute_raises_the_release)
{
    ck_assert_uint_eq(graph_of(X "y = rope(x, input i32[1])")->release, 12 << 10);
    ck_assert_uint_eq(graph_of(X "y = rope(x, input i32[1], n_offs = 2)")->release, 21 << 10);
}

TEST(unplaced_tensors_get_addresses_of_their_own)
{
    ck_assert(!graph_of(X)->placed);
    const TestGraph *graph = graph_of(X "n = neg(x) y = neg(n) place x = 100, y = 100");
    ck_assert(graph->placed);
    ck_assert_int_eq(last_of(graph)->address, 100);
    ck_assert_int_ge(graph->tensors.at[1]->address, 100 + 1024);
}

static void narrow_and_halve(const void *context, size_t number, TestTensor *leaf)
{
    (void)number;
    leaf->ne[0] = 7;
    leaf->type = table_find_type(context, "f16");
}

TEST(a_block_can_be_shaped_again_from_other_leaves)
{
    const Example *example = example_of(X "y = transpose(concat(x, x, dim = 0))");
    const GraphChanges changes = {narrow_and_halve, .context = ggml_table()};
    const TestGraph *graph =
        build_test_graph(&diagnostics, ggml_table(), example->syntax, &changes);
    ck_assert_str_eq(describe_shape(&arena, last_of(example->graph)), "f32[4, 128]");
    ck_assert_str_eq(describe_shape(&arena, last_of(graph)), "f16[4, 14]");
}
