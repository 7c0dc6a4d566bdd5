/* What --target cuda and --device cuda do with no GPU. */
#include "tests/gen/cli/fixture.h"

#include <stdlib.h>

#define GENERATED_NORM                                       \
    "use ggml\nrule scaled {\n    y = mul(rms_norm(x), w)\n" \
    "    generate(in x, in w: f32|f16 broadcast, out y)\n}\n"

static const char *generate_for_cuda(const char *rules, const char *file)
{
    const char *out = scratch_path("out");
    output_of(SOLDER_WITH((Setup){.input = rules}, "gen", "-", "-o", out, "--target", "cuda",
                          "--prefix", "my"));
    ck_assert_uint_eq(entry_count(out), 4);
    return file_text(TEXT("%s/%s", out, file));
}

TEST(a_generate_rule_becomes_a_kernel_that_loads_each_input_once)
{
    const char *text = generate_for_cuda(GENERATED_NORM, "my_kernels.cu");
    assert_contains(text, "solder_load_vector<SOLDER_F16>(in.w, ");
    assert_contains(text, "{\"scaled\", launch_scaled, NULL}");
    ck_assert_uint_eq(occurrences(text, "__global__"), 5);
    /* The pieces of `vectors`, `plain4` and `plain16`. */
    ck_assert_uint_eq(occurrences(text, "solder_load_vector<SOLDER_F32>(in.x, "), 2 + 1 + 4);
    ck_assert_uint_eq(occurrences(text, "__syncthreads()"), 5);
}
END_TEST

TEST(every_op_with_a_formula_has_a_kernel_whatever_the_rules)
{
    const char *ops = generate_for_cuda(RMS_MUL(""), "my_ops.cu");
    const char *table = file_text("rules/ggml.solder");
    const size_t only_in_rules = occurrences(table, "formula = dot(") +
                                 occurrences(table, "formula = join(") +
                                 occurrences(table, "op group_norm(");
    ck_assert_uint_eq(occurrences(ops, "solder_cuda_start_staged("),
                      occurrences(table, "formula =") - only_in_rules);
    assert_contains(ops, "in rows: i32|i64");
    ck_assert_uint_eq(occurrences(ops, "launch_argsort"), 0);
    ck_assert_uint_eq(occurrences(file_text(scratch_path("out/my_kernels.cu")), "launch_"), 0);
    ck_assert(strcmp(ops, generate_for_cuda(GENERATED_NORM, "my_ops.cu")) == 0);
}
END_TEST

TEST(the_authors_names_do_not_clash_with_the_kernels_own)
{
    const char *text =
        generate_for_cuda("use ggml\nrule r {\n    grid = neg(call)\n    team = sqr(grid)\n"
                          "    generate(in call, out grid, out team)\n}\n",
                          "my_kernels.cu");
    assert_contains(text, "char *grid_2;");
    assert_contains(text, "char *call_2;");
    assert_contains(text, "const solder_vec team_2 =");
}
END_TEST

TEST(another_target_or_device_is_wrong_usage)
{
    assert_fails(SOLDER("gen", CASE_RULES, "-o", scratch_path("out"), "--target", "metal"), 2,
                 "--target is cpu, cuda or vulkan, not 'metal'");
    assert_fails(SOLDER("exec", PLAIN, "--device", "gpu"), 2,
                 "--device is cpu, cuda, vulkan or interpreter, not 'gpu'");
    assert_fails(SOLDER("exec", PLAIN, "--device", "cuda", "--threads", "2"), 2,
                 "cannot go with --device cuda");
}
END_TEST

TEST(with_no_gpu_the_message_says_what_is_missing)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const Outcome outcomes[] = {
        SOLDER("exec", PLAIN, "--device", "cuda"),
        SOLDER_WITH((Setup){.input = GENERATED_NORM}, "test", "-", "--device", "cuda")};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        const char *err = outcomes[i].err;
        ck_assert_int_eq(outcomes[i].status, 1);
        ck_assert_msg(strstr(err, "GPU") || strstr(err, "built without"), "%s", err);
    }
}
END_TEST
