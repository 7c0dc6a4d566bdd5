/* The release of a test's graph, and what the ggml table makes of it. */
#include "tests/gen/examples/fixture.h"
#include "tests/support/test.h"

#define RELEASE(major, minor, patch) ((major) << 20 | (minor) << 10 | (patch))
#define X "x = input f32[64]\n"
#define NET(states)                            \
    "q = input f32[8, 2]  g = input f32[1, 2]" \
    "  y = gated_delta_net(q, q, q, g, g, input f32[" states "])"

static const TestGraph *graph_of(const char *body)
{
    const Example *example = example_of(body);
    ck_assert_msg(example, "%s", messages_of(&diagnostics));
    return example->graph;
}

static const struct {
    const char *body;
    uint32_t release;
} chosen[] = {
    {X "y = softplus(x)", RELEASE(0, 12, 0)},
    {X "y = neg(x) release \"0.9.4\"", RELEASE(0, 9, 4)},
    {X "output neg(swiglu_clamp(x, x))", RELEASE(1, 0, 0)},
    {X "y = mul_mat(weight q2_0[64], x)", RELEASE(0, 16, 0)},
    {X "y = cpy(x, type = f8_e4m3)", RELEASE(1, 0, 0)},
    {X "y = mul_mat(x, x, prec = prec_bf16)", RELEASE(1, 0, 0)},
    {X "y = flash_attn_ext(x, x, x, _, _, _)", RELEASE(0, 12, 0)},
    {X "y = flash_attn_ext(x, x, x, _, _, x)", RELEASE(1, 0, 0)},
    {"release \"0.11\" " NET("64, 2"), RELEASE(0, 11, 0)},
    {"release \"0.12\" " NET("128, 3"), RELEASE(0, 12, 0)},
    {"release \"0.15\" " NET("8, 8, 2"), RELEASE(0, 15, 0)},
    {NET("8, 8, 2"), RELEASE(0, 12, 0)},
};

TEST_EACH(a_test_is_of_the_release_that_it_states_or_needs, COUNT_OF(chosen))
{
    ck_assert_uint_eq(graph_of(chosen[_i].body)->release, chosen[_i].release);
}

static const char *const faults[][2] = {
    {X "release \"0.12\" y = swiglu_clamp(x, x)", "of ggml 0.12.0, but 'swiglu_clamp' came in 1.0"},
    {X "y = diag_mask_inf(swiglu_clamp(x, x))", "'diag_mask_inf' went in 1.0.0"},
    {X "release \"0.20\" y = rope(x, input i32[1], n_offs = 2)", "'n_offs' came in 0.21.0"},
    {X "release \"0.8\"", "ggml 0.8.0 is too old"},
    {X "release \"new\"", "expected a release such as"},
    {X "release \"1.0\" release \"1.0\"", "only one release"},
    {"release \"1.0\" graph \"/dev/null\"", "states its own release"},
    {"release \"0.11\" " NET("128, 3"), "gated_delta_net needs has_snapshots"},
    {"release \"0.14\" " NET("8, 8, 2"), "gated_delta_net needs square_states"},
    {"release \"1.0\" " NET("128"), "gated_delta_net needs !square_states"},
};

TEST_EACH(what_a_release_lacks_is_named, COUNT_OF(faults))
{
    ck_assert_ptr_null(example_of(faults[_i][0]));
    assert_contains(messages_of(&diagnostics), faults[_i][1]);
}

TEST(clamp_is_in_place_until_1_0)
{
    ck_assert_int_eq(graph_of(X "release \"0.21\" y = clamp(x)")->tensors.at[1]->base, 0);
    ck_assert_int_eq(graph_of(X "release \"1.0\" y = clamp(x)")->tensors.at[1]->base, 1);
    ck_assert_int_eq(graph_of(X "release \"1.0\" y = inplace clamp(x)")->tensors.at[1]->base, 0);
}
