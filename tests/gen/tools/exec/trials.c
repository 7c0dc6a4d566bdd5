/* The trials of `solder test` pass careful kernels, and fail each kind of careless one. */
#include "tests/gen/tools/exec/fixtures.h"

#include <stdlib.h>

static const char RULES[] =
    "use ggml\n"
    "rule r {\n"
    "    n = norm|rms_norm(x)\n"
    "    y = scale(silu(add?(mul(n, w), b)))\n"
    "    emit k(in x: strided, in w: broadcast, in b: broadcast, out y, op = n.op, eps = n.eps,\n"
    "           factor = y.factor)\n"
    "}\n"
    "test \"t\" {\n"
    "    x = input f32[64, 4]\n"
    "    w = weight f32[64]\n"
    "    output scale(silu(mul(norm(x), w)))\n"
    "    expect r fires\n"
    "}\n";

/* One file has every mistake, and the environment chooses one, so it is compiled once. */
static Outcome test_with(const char *rules, const char *kernels, const char *mistake)
{
    setenv("MISTAKE", mistake, 1);
    return SOLDER_WITH((Setup){.input = rules}, "test", "-", "--kernels",
                       TEXT("tests/gen/tools/exec/kernels/%s.c", kernels));
}

/* The report's `test` block, after the rules alone. */
static const char *pasted(const char *rules, const char *report)
{
    const char *block = strstr(report, "\ntest \"");
    ck_assert_msg(block, "%s", report);
    return TEXT("%.*s%.*s", (int)(strstr(rules, "test \"") - rules), rules,
                (int)(strstr(block, "\n}\n") + 3 - block), block);
}

typedef struct {
    const char *mistake, *trial, *fault;
} Mistake;

static void expect_lesson(const char *rules, const char *kernels, Mistake wanted)
{
    const Outcome outcome = test_with(rules, kernels, wanted.mistake);
    ck_assert_msg(outcome.status == 1, "%s passes: %s", wanted.mistake, outcome.err);
    assert_contains(outcome.out, wanted.trial);
    assert_contains(outcome.out, wanted.fault);
}

static const Mistake OF_A_NORM[] = {
    {"constant eps", "with eps = 0.3 in norm", "where ggml has"},
    {"least eps", "eps = 1e-12 in norm", "where ggml has"},
    {"positive factor", "with factor = -1.5 in scale", "where ggml has"},
    {"one op", "with rms_norm for norm", "where ggml has"},
    {"no bias", "with add after mul", "where ggml has"},
    {"no tiles", "with w of size 32 along axis 0", "where ggml has"},
    {"packed planes", "gaps between the planes of x", "where ggml has"},
    {"three axes", "with x of size 2 along axis 3", "where ggml has"},
    {"short counter", "65537 for ", "where ggml has"},
    {"one pass", "with a mean of 1000", "double precision gives"},
    {"quotient", "with values near 1e5", "nan at [0, 0, 0, 0]"},
    {"hides nan", "with NaN in x", "where ggml has nan"},
    {"overrun", "", "it writes outside its results"},
    {"reads on", "at the end of its memory", "Segmentation fault"},
    {"writes input", "as written", "a kernel writes this input"},
    {"short temporary", "with 1 for 64", "of its temporary"},
    {"early temporary", "as written", "of its temporary"},
    {"no temporary", "as written", "Segmentation fault"},
    {"stale temporary", "as written", "nan at [0, 0, 0, 0]"},
    {"static row", "as written", "blocks write a static variable"},
    {"initialized row", "as written", "blocks write a static variable"},
    {"allocated row", "as written", "or memory that one points to"},
    {"row behind a pointer", "as written", "or memory that one points to"},
    {"shares a cell", "as written", "a race: two blocks write different values"},
    {"reads a neighbor", "as written", "a race: a block's result depends"},
};

TEST_EACH(a_careless_norm_fails_the_trial_that_is_meant_for_it, COUNT_OF(OF_A_NORM))
{
    expect_lesson(RULES, "norm", OF_A_NORM[_i]);
}

static const char ROUTING[] = "use ggml\n"
                              "rule r {\n"
                              "    ids = slice(argsort(scores, order = desc), 0, 0, _)\n"
                              "    y = get_rows(reshape(scores), ids)\n"
                              "    scores: [experts, tokens]\n"
                              "    y: [1, _, tokens]\n"
                              "    emit k(in scores, out ids: i32 rows, out y)\n"
                              "}\n"
                              "test \"t\" {\n"
                              "    scores = input f32[16, 6]\n"
                              "    ids = slice(argsort(scores, order = desc), 0, 0, 3)\n"
                              "    rows = reshape(scores, ne = [1, scores.ne[0], scores.ne[1]])\n"
                              "    output get_rows(rows, ids)\n"
                              "    expect r fires\n"
                              "}\n";

static const Mistake OF_A_CHOICE[] = {
    {"has a floor", "with a mean of -1000", "passes over a better key"},
    {"skips equals", "with ties", "passes over a better key"},
    {"marks with -inf", "at -inf in scores", "its row has it twice"},
};

TEST_EACH(a_careless_choice_fails_the_trial_that_is_meant_for_it, COUNT_OF(OF_A_CHOICE))
{
    expect_lesson(ROUTING, "choice", OF_A_CHOICE[_i]);
}

#define LAYER "tests/gen/tools/exec/kernels/layer"

#define SHAPES "tests/gen/tools/exec/kernels/shapes"

typedef struct {
    const char *rule, *mistake, *trial, *together_with;
} PathMistake;

static void expect_found(const char *files, PathMistake wanted)
{
    setenv("MISTAKE", wanted.mistake, 1);
    const Outcome outcome = SOLDER_WITH((Setup){0}, "test", TEXT("%s.solder", files), "--kernels",
                                        TEXT("%s.c", files), "--filter", wanted.rule);
    ck_assert_msg(outcome.status == 1, "%s passes: %s", wanted.mistake, outcome.err);
    assert_contains(outcome.out, wanted.trial);
    assert_contains(outcome.out, wanted.together_with);
}

static const PathMistake OF_A_LAYER[] = {
    {"attend", "low enough", "with a mean of -1e6,", ""},
    {"attend", "sinks are low", "with sinks in soft_max, and ", "nan at"},
    {"attend", "no sinks", "with sinks in soft_max,", ""},
    {"attend", "worker for block", "as written", ""},
    {"attend", "no slope for f16", "max_bias = ", "mask as f16"},
    {"attend", "f16 is packed", "gaps between the rows of mask", "mask as f16"},
    {"attend", "heads are a power of 2", "max_bias = ", "input f32[2, 1, 3]"},
    {"attend", "mask has no spare rows", "mask of size 3 along axis 1", ""},
    {"turn", "no freq", "with freq in rope,", ""},
    {"turn", "one position", "mode = mrope in rope", "section1 = 1 in rope"},
    {"turn", "neox turns whole rows", "n_dims = ", "mode = "},
    {"turn", "neox rereads", "with mode = neox in rope, and y in the place of x,", ""},
    {"total", "seven terms", "with 6 more of add after add,", ""},
    {"vectors", "vectors of 8", "with 4 for 64,", ""},
    {"vectors", "holds 4095", "with 4096 for 64,", ""},
    {"vectors", "a path for 1024", "with 1024 for 64,", ""},
    {"cast", "truncates", "cpy to bf16",
     "all towards zero, so they are not rounded to the nearest"},
    {"cast", "two bytes are f16", "with cpy to bf16,", ""},
    {"part", "no offset", "with slice 1 one later,", ""},
    {"part", "takes 4", "with slice 1 one longer,", ""},
    {"shift", "only forwards", "with y 16 bytes into x,", "place t2 = "},
    {"shift", "only backwards", "with y 16 bytes before x,", "place t0 = "},
    {"sums", "one more part", "as written", "at byte 4 of parts"},
    {"project", "square weights", "along axis 1", ""},
    {"project", "tiles matrices", "of size 2 along axis 2", ""},
    {"project", "whole tiles", "weight f32[33, 33]", "input f32[33, 33]"},
    {"project", "blocks in pairs", "as q8_0", "32 for 64"},
    {"store", "short i32 index", "as i32", "65537 for 10"},
    {"store", "one list of rows", "inputs and states of 4 axes", ""},
    {"weigh", "one bias or all", "of size 2 along axis 0", ""},
};

TEST_EACH(a_plain_test_finds_a_mistake_in_any_path_that_its_rule_allows, COUNT_OF(OF_A_LAYER))
{
    expect_found(LAYER, OF_A_LAYER[_i]);
}

static const PathMistake OF_SHAPES[] = {
    {"gather", "one table", "of size 3 along axis 2", "of size 3 along axis 1"},
    {"gather", "tables along one axis", "of size 3 along axis 3", "of size 3 along axis 2"},
    {"join", "three axes", "with dim = 3 in concat,", ""},
    {"join", "equal planes", "dim = 2 in concat", "of size 2 along axis 2"},
    {"best", "at most 8", "top_k of size 16 along axis 0", ""},
    {"convolve", "8 taps", "weight f32[9]", ""},
    {"keep", "heads of 64", " for 64", ""},
    {"keep", "short index", "65537 for 10", ""},
    {"spread", "stretches planes", "repeat of size 8 along axis 2", ""},
    {"spread", "stretches volumes", "repeat of size 4 along axis 3", "of size 2 along axis 3"},
    {"copy", "one shape", "of size 16 along axis 1", "gaps between the rows of target"},
    {"unpack", "large minima", "as written", ""},
    {"attention", "something is seen", "with rows that are wholly masked,", ""},
};

TEST_EACH(sizes_that_must_agree_vary_together, COUNT_OF(OF_SHAPES))
{
    expect_found(SHAPES, OF_SHAPES[_i]);
}

TEST(the_same_kernels_pass_without_their_mistakes)
{
    unsetenv("MISTAKE");
    output_of(SOLDER_WITH((Setup){0}, "test", LAYER ".solder", "--kernels", LAYER ".c"));
    output_of(SOLDER_WITH((Setup){0}, "test", SHAPES ".solder", "--kernels", SHAPES ".c"));
}

TEST(careful_kernels_pass_however_they_break_ties)
{
    output_of(test_with(RULES, "norm", ""));
    output_of(test_with(ROUTING, "choice", ""));
    output_of(test_with(ROUTING, "choice", "last of equals"));
}

TEST(a_kernel_may_allocate_what_no_other_thread_can_reach)
{
    output_of(test_with(RULES, "norm", "a row for each thread"));
    output_of(test_with(RULES, "norm", "a row for each block"));
}

TEST(a_failure_is_a_small_test_that_fails_again_and_that_a_careful_kernel_passes)
{
    static const char *const mistakes[] = {"no tiles", "packed planes", "no bias", "quotient"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const char *again = pasted(RULES, test_with(RULES, "norm", mistakes[i]).out);
        ck_assert_msg(!strstr(again, "[64"), "%s", again);
        assert_contains(test_with(again, "norm", mistakes[i]).out, "/ r agrees with ggml\n");
        output_of(test_with(again, "norm", ""));
    }
}

TEST(a_leaf_keeps_to_its_stated_range)
{
    const char *ranged = TEXT("%.*s%s", (int)(strstr(RULES, "test \"") - RULES), RULES,
                              "test \"t\" {\n"
                              "    w = range(weight f32[64], low = -2, high = 2)\n"
                              "    b = range(weight f32[64], low = 0, high = 1)\n"
                              "    output scale(silu(add(mul(norm(input f32[64, 4]), w), b)))\n"
                              "    expect r fires\n"
                              "}\n");
    output_of(test_with(ranged, "norm", "quotient"));
    assert_contains(test_with(ranged, "norm", "one op").out, ", low = -2, high = 2)");
}

TEST(what_overflows_in_ggml_says_nothing)
{
    output_of(SOLDER_WITH(
        (Setup){.input = "use ggml\n"
                         "rule r { y = mul(rms_norm(exp(x)), z) generate(in x, in z, out y) }\n"
                         "test \"t\" { x = range(input f32[8, 4], low = 30, high = 47)\n"
                         "  output mul(rms_norm(exp(x)), input f32[8, 4]) expect r fires }\n"},
        "test", "-"));
}

/* ggml rounds a NaN to some byte, a GPU kernel to another, and the cache hides that there was one.
 */
TEST(a_nan_that_is_quantized_twice_says_nothing)
{
    output_of(SOLDER_WITH(
        (Setup){.input = "use ggml\n"
                         "rule r { y = set_rows(sqr(mul_mat(w, x)), i, c)\n"
                         "  generate(in w: q8_0, in x, in i: i64, out y: q4_0) }\n"
                         "test \"t\" { x = input f32[64, 3, 2] w = weight q8_0[64, 32]\n"
                         "  y = set_rows(sqr(mul_mat(w, x)), input i64[3], state q4_0[32, 6, 2])\n"
                         "  expect r fires }\n"},
        "test", "-", "--device", "interpreter", "--specialize"));
}

/* relu makes 0 of both ggml's number and the precise NaN, so they agree by chance. */
TEST(a_nan_that_meets_quantized_weights_says_nothing)
{
    output_of(SOLDER_WITH(
        (Setup){.input =
                    "use ggml\n"
                    "rule r { y = relu(mul_mat(w, x)) generate(in w: q8_0, in x, out y) }\n"
                    "test \"t\" { output relu(mul_mat(weight q8_0[32, 64], input f32[32, 8]))\n"
                    "  expect r fires }\n"},
        "test", "-", "--device", "interpreter", "--specialize", "--seed", "2"));
}

/* The kernel keeps the NaN where ggml loses it, or makes another number of it. */
TEST_EACH(nor_does_a_gate_that_follows_it, 2)
{
    output_of(SOLDER("test", "rules/products.solder", "--device", "interpreter", "--filter",
                     _i ? "gate and up share their input" : "gate and up take the router"));
}

/* With this seed, the f16 sum of a block of q8_1 overflows in the kernel and not quite in ggml. */
TEST(a_block_that_is_too_large_to_encode_says_nothing)
{
    output_of(SOLDER("test", "rules", "--filter", "routed gate and up for one", "--seed", "55"));
}

TEST(a_declined_test_says_why)
{
    const char *output = output_of(SOLDER_WITH(
        (Setup){.input =
                    "use ggml\n"
                    "rule r { y = neg(mul_mat(w, x)) generate(in w, in x, out y) }\n"
                    "test \"heads\" { output neg(mul_mat(input f32[8, 4], input f32[8, 1, 9]))\n"
                    "  expect r fires }\n"},
        "test", "-", "--device", "interpreter"));
    assert_contains(output, "declines the match: it takes at most 8 tokens, and each head that");
}

TEST(a_rule_that_slices_an_input_passes_its_derived_cases)
{
    output_of(SOLDER_WITH(
        (Setup){.input = "use ggml\n"
                         "rule r { y = silu(neg(slice(x, 0, 0, _))) generate(in x, out y) }\n"
                         "test \"t\" { output silu(neg(slice(input f32[96, 2], 0, 0, 64)))\n"
                         "  expect r fires }\n"},
        "test", "-"));
}

/* Where YaRN keeps most of an angle, one rounding of it is more than any change of the scale. */
TEST(an_angle_at_a_far_position_may_be_one_rounding_off)
{
    output_of(SOLDER_WITH(
        (Setup){
            .input =
                "use ggml\n"
                "rule r { y = neg(rope(x, pos)) generate(in x, in pos: i32, out y) }\n"
                "test \"t\" { x = input f32[32, 2]\n"
                "  output neg(rope(x, input i32[1], n_dims = 24, mode = neox, n_ctx_orig = 512,\n"
                "                  freq_scale = 0.15, ext_factor = 0.6))\n"
                "  expect r fires }\n"},
        "test", "-"));
}

/* The library's scan uses log1p, and ggml 0.12 rounds 1 + exp(dt) to a few digits here. */
TEST(a_scan_may_be_more_exact_than_ggml_in_its_time_steps)
{
    output_of(SOLDER("test", "rules/recurrent.solder", "--filter",
                     "a scan with its time step, skip", "--seed", "32"));
}

TEST(a_query_that_overflows_in_ggml_fails_no_right_attention)
{
    output_of(SOLDER("test", "rules/flash_attention.solder", "--filter", "heads are shared",
                     "--thorough"));
}

/* ggml's get_rows reads a row as if it had no gaps. */
TEST(a_stride_that_ggml_ignores_fails_no_right_kernel)
{
    output_of(SOLDER_WITH(
        (Setup){.input =
                    "use ggml\n"
                    "rule r { y = neg(get_rows(x, i)) generate(in x: strided, in i: i32, out y) }\n"
                    "test \"t\" { x = view(input f32[64], ne = [3, 2], nb = [8, 48])\n"
                    "  output neg(get_rows(x, input i32[2])) expect r fires }\n"},
        "test", "-", "--written-only"));
}

/* In each graph m has the bytes of y, and later rows of y need early rows of m. */
static const struct {
    const char *pattern, *leaves;
} OUT_OF_ORDER[] = {
    {"neg(soft_max(x, m))", "x = input f32[2, 2, 6] m = input f32[2, 4, 3]"},
    {"swiglu(add(x, m))", "x = input f32[8, 2] m = input f32[8]"},
};

TEST_EACH(a_generated_kernel_keeps_off_an_input_that_only_has_its_results_size,
          COUNT_OF(OUT_OF_ORDER))
{
    const char *pattern = OUT_OF_ORDER[_i].pattern;
    output_of(SOLDER_WITH(
        (Setup){.input = TEXT("use ggml\nrule r { y = %s generate(in x, in m: broadcast, out y) }\n"
                              "test \"t\" { %s y = %s output y place m = 0, y = 0\n"
                              "  expect r refused overlap }\n",
                              pattern, OUT_OF_ORDER[_i].leaves, pattern)},
        "test", "-", "--written-only"));
}
