/* A user's rules and kernels, in `solder exec` and in `solder test`. */
#include "tests/gen/tools/exec/fixtures.h"

#include <stdlib.h>

static Outcome exec_with(const char *body)
{
    return SOLDER("exec", two_sums(), "--rules", USER_RULES, "--kernels", kernel_file(body));
}

TEST(a_rule_with_no_kernel_is_skipped)
{
    const char *output = output_of(SOLDER("exec", two_sums(), "--rules", USER_RULES));
    assert_contains(output, "no kernel, so skipped: scaled_sum\n");
    assert_contains(output, "4 commands, 0 of them fused");
    assert_contains(output_of(exec_with(RIGHT_BODY)), "2 commands, 2 of them fused");
}

static const struct {
    const char *body, *message;
} FAULTS[] = {
    {"y[i] = a[i] + b[i];", "group 1 (rule scaled_sum, nodes 4, 5) differs from ggml"},
    {"y[i] = (a[i] + b[i]) * args.factor * 1.001f;",
     "group 0 (rule scaled_sum, nodes 2, 3) differs"},
    {"if (i != 9 || row != 2) " RIGHT_BODY, "nan at [9, 2, 0, 0], where ggml has"},
    {"return 5;", "(scaled_sum)"},
    {"ggml_abort(\"k.c\", 1, \"no luck\");",
     "group 0 (rule scaled_sum, nodes 2, 3) crashed: no luck"},
    {RIGHT_BODY " y[i] += 0 * b[i + 64];", "nodes 2, 3) crashed: Segmentation fault"},
};

TEST_EACH(the_first_wrong_group_is_named, COUNT_OF(FAULTS))
{
    assert_fails(exec_with(FAULTS[_i].body), 1, FAULTS[_i].message);
}

TEST(a_file_of_kernels_needs_its_table)
{
    assert_fails(SOLDER("exec", two_sums(), "--kernels", scratch_file("k.c", "int other;\n")), 1,
                 "define const solder_cpu_kernel solder_kernels[]");
    assert_fails(SOLDER("exec", two_sums(), "--kernels", "missing.c"), 1, "cannot read missing.c");
}

TEST(a_rule_with_no_kernel_is_tested_for_matching_only)
{
    assert_contains(output_of(SOLDER("test", USER_RULES)),
                    "no kernel, so tested for matching only: scaled_sum\n");
    const char *output =
        output_of(SOLDER("test", USER_RULES, "-v", "--kernels", kernel_file(RIGHT_BODY)));
    assert_contains(output, "ok   a sum takes its scale / scaled_sum agrees with ggml in ");
    ck_assert_ptr_null(strstr(output, "matching only"));
}

/* Each is right on the test as it is written. */
static const struct {
    const char *body, *variation;
} OVERSIGHTS[] = {
    {"if (i < ne[0] / 8 * 8) " RIGHT_BODY, ": with 1 for 64, "},
    {"a = (float *)args.a->data + row * ne[0]; " RIGHT_BODY, ": with gaps between the rows of a, "},
    {"y[i] = a[i] * args.factor; y[i] += b[i] * args.factor;", ": with y in the place of b, "},
    {"if (row < ne[1]) " RIGHT_BODY, ": with inputs of 2 along axis 2, "},
};

TEST_EACH(a_variation_finds_what_a_kernel_overlooked, COUNT_OF(OVERSIGHTS))
{
    const char *kernels = kernel_file(OVERSIGHTS[_i].body), *junit = scratch_path("junit.xml");
    output_of(SOLDER("test", USER_RULES, "--kernels", kernels, "--written-only"));
    const Outcome outcome = SOLDER("test", USER_RULES, "--kernels", kernels, "--junit", junit);
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "FAIL a sum takes its scale / scaled_sum agrees with ggml\n");
    assert_contains(outcome.out, TEXT("scaled_sum.solder:13%sgroup 0 (rule scaled_sum",
                                      OVERSIGHTS[_i].variation));
    assert_contains(file_text(junit), "failures=\"1\"");
}

/* It would leave its result unwritten. */
static const char *declining_kernel(void)
{
    return scratch_file(
        "declines.c",
        "#include \"fusion.h\"\n"
        "static size_t split(const solder_call *call, size_t workers) { return 0; }\n"
        "static int run(const solder_call *call, size_t block, size_t n) { return 0; }\n"
        "const solder_cpu_kernel solder_kernels[] = {{\"scaled_sum\", split, run}, {0}};");
}

TEST(a_match_that_its_kernel_declines_is_left_unfused_and_named)
{
    const char *kernels = declining_kernel();
    const char *output =
        output_of(SOLDER("exec", two_sums(), "--rules", USER_RULES, "--kernels", kernels));
    assert_contains(output, "some matches declined by their kernels: scaled_sum\n");
    assert_contains(output, "4 commands, 0 of them fused");
    assert_contains(output_of(SOLDER("test", USER_RULES, "--kernels", kernels)),
                    "scaled_sum was not compared: its kernel declines the match");
}

TEST(explain_names_a_missing_or_a_declining_kernel)
{
    assert_contains(output_of(SOLDER("explain", two_sums(), "--rules", USER_RULES)),
                    "scaled_sum fired 2 times");
    assert_contains(
        output_of(SOLDER("explain", two_sums(), "--rules", USER_RULES, "--device", "cpu")),
        "the device has no kernel scaled_sum for this rule");
    assert_contains(output_of(SOLDER("explain", two_sums(), "--rules", USER_RULES, "--kernels",
                                     declining_kernel())),
                    "the kernel scaled_sum declines this match: its `split` returns 0");
}

static const char *conv_rules(const char *activation)
{
    return scratch_file("conv.solder",
                        TEXT("use ggml\n"
                             "rule conv_silu priority 3 { // laid out differently\n"
                             "    y = %s(add?(ssm_conv(x, kernel), b))\n"
                             "    emit conv_silu(in x, in kernel,\n in b: broadcast[1, 2], out y)\n"
                             "}\n"
                             "test \"it fires\" {\n"
                             "    output %s(ssm_conv(input f32[6, 32], weight f32[4, 32]))\n"
                             "    expect conv_silu fires\n"
                             "}\n",
                             activation, activation));
}

TEST(a_library_kernel_goes_with_its_meaning_and_not_its_name)
{
    assert_contains(output_of(SOLDER("test", conv_rules("silu"), "-v")),
                    "conv_silu agrees with ggml");
    assert_contains(output_of(SOLDER("test", conv_rules("relu"), "-v")),
                    "matching only: conv_silu");
}

TEST(a_generated_kernel_needs_no_c)
{
    const char *rules = scratch_file(
        "g.solder", "use ggml rule both { y = scale(add(a, b)) generate(in a, in b, out y) }");
    assert_contains(output_of(SOLDER("exec", two_sums(), "--rules", rules)), "2 of them fused");
}

/* The kernel decodes the weights, and so does not round its input as ggml does. */
static Outcome test_exact_gate_up(const char *type, const char *factor)
{
    const char *rules = scratch_file(
        "p.solder",
        TEXT("use ggml\n"
             "rule p { y = swiglu(mul_mat(w, x), mul_mat(w, x)) w: [256, _] x: [256, _]\n"
             "         emit p(in w: %s, in x, out y) }\n"
             "test \"t\" { w = weight %s[256, 64] x = input f32[256, 8]\n"
             "             output swiglu(mul_mat(w, x), mul_mat(w, x)) expect p fires }\n",
             type, type));
    const char *kernels = scratch_file(
        "p.c",
        TEXT("#include \"fusion.h\"\n#include <ggml.h>\n#include <math.h>\n#include <string.h>\n"
             "static int run(const solder_call *call, size_t block, size_t blocks)\n"
             "{\n"
             "    const fusion_p_windows a = fusion_p_data(call);\n"
             "    const int64_t rows = a.y->ne[0];\n"
             "    int type = 0;\n"
             "    while (strcmp(ggml_type_name(type), \"%s\")) type++;\n"
             "    for (int64_t i = 0; i < rows * a.y->ne[1]; i++) {\n"
             "        float w[256], dot = 0, *x = (float *)a.x->data + i / rows * 256;\n"
             "        char *row = (char *)a.w->data + i %% rows * a.w->nb[1];\n"
             "        ggml_get_type_traits(type)->to_float(row, w, 256);\n"
             "        for (int k = 0; k < 256; k++) dot += w[k] * x[k];\n"
             "        ((float *)a.y->data)[i] = %s * dot * dot / (1 + expf(-dot));\n"
             "    }\n"
             "    return 0;\n"
             "}\n"
             "const solder_cpu_kernel solder_kernels[] = {{\"p\", NULL, run}, {0}};\n",
             type, factor));
    return SOLDER("test", rules, "--kernels", kernels);
}

static const char *const COARSE_TYPES[] = {"q8_0", "q4_K", "bf16"};

TEST_EACH(a_quantized_product_may_round_otherwise_but_not_be_three_percent_off,
          COUNT_OF(COARSE_TYPES))
{
    output_of(test_exact_gate_up(COARSE_TYPES[_i], "1"));
    const Outcome outcome = test_exact_gate_up(COARSE_TYPES[_i], "1.03f");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "differs from ggml");
}

TEST(a_generated_kernel_refuses_fast_math_and_says_why)
{
    const char *rules = scratch_file(
        "g.solder", "use ggml rule both { y = scale(add(a, b)) generate(in a, in b, out y) }");
    setenv("CC", "cc -ffast-math", 1);
    assert_fails(SOLDER("exec", two_sums(), "--rules", rules), 1, "with -fno-fast-math");
    unsetenv("CC");
}
