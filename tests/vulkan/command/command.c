/* --target vulkan, and --device vulkan on lavapipe. */
#include "tests/support/command.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define PLAIN "tests/cases/plain.json"
#define SAMPLE "tests/vulkan/command/sample.solder"

static void use_lavapipe(void)
{
    setenv("VK_ICD_FILENAMES", LAVAPIPE, true);
    setenv("SOLDER_VULKAN_VALIDATE", "1", true);
}

static void expect_agreement(Outcome outcome, size_t graphs)
{
    ck_assert_msg(outcome.status == 0 && occurrences(outcome.out, "agrees with ggml") == graphs,
                  "%s%s", outcome.out, outcome.err);
}

TEST_EACH(kernels_agree_with_ggml_general_and_specialized_with_the_optional_features_and_without, 4)
{
    use_lavapipe();
    setenv("SOLDER_PORTABLE", _i / 2 ? "1" : "", true);
    expect_agreement(SOLDER("test", SAMPLE, "-v", "--written-only", "--device", "vulkan",
                            _i % 2 ? "--specialize" : NULL),
                     4);
}
END_TEST

TEST(both_arms_of_a_branch_read_a_tensor_by_its_strides)
{
    use_lavapipe();
    expect_agreement(
        SOLDER("test", "tests/vulkan/arms.solder", "-v", "--written-only", "--device", "vulkan"),
        2);
}
END_TEST

TEST(encodings_gathered_blocks_and_strided_products_run_unfused)
{
    use_lavapipe();
    expect_agreement(SOLDER("test", "tests/vulkan/command/unfused.solder", "-v", "--written-only",
                            "--device", "vulkan"),
                     1);
}
END_TEST

TEST(a_graph_runs_fused_and_unfused)
{
    use_lavapipe();
    assert_contains(output_of(SOLDER("exec", PLAIN, "--device", "vulkan")),
                    "1 of them fused, on the Vulkan device");
    assert_contains(output_of(SOLDER("exec", PLAIN, "--device", "vulkan", "--limit", "0")),
                    "2 commands, 0 of them fused");
}
END_TEST

TEST(what_is_missing_is_named)
{
    assert_fails(SOLDER("exec", PLAIN, "--device", "vulkan"), 1, "no Vulkan driver is installed");
    assert_fails(SOLDER("gen", SAMPLE, "--ops", "-o", scratch_path("out")), 2,
                 "--ops needs --target vulkan");
    setenv("GLSLANG", "no-such-glslang", true);
    assert_fails(SOLDER("gen", SAMPLE, "--target", "vulkan", "-o", scratch_path("out")), 1,
                 "install glslang-tools, or name it in GLSLANG");
    ck_assert_int_ne(access(scratch_path("out"), F_OK), 0);
    use_lavapipe();
    assert_fails(SOLDER("test", SAMPLE, "--device", "vulkan"), 1, "install glslang-tools");
}
END_TEST

/* Each name means something to GLSL, or to the printer. */
static const char AWKWARD[] =
    "use ggml\n"
    "rule main { // \xc3\xa9 */ #error \\\n"
    "    vec4   = rms_norm(sample)\n"
    "    starts = mul(vec4, gl_Position)\n"
    "    length = add(starts, sample_f32)\n"
    "    args   = relu|neg(add(length, pack))\n"
    "    uint   = mul(args, lessThan)\n"
    "    generate(in sample, in gl_Position, in sample_f32, in pack: f16|f32, in lessThan,\n"
    "             out length, out uint)\n"
    "}\n";

TEST(gen_writes_valid_spirv_whatever_the_names_and_notices_a_stale_module)
{
    const Setup setup = {.input = AWKWARD};
    const char *out = scratch_path("out");
    output_of(SOLDER_WITH(setup, "gen", "-", "--target", "vulkan", "--prefix", "my", "-o", out));
    glob_t modules;
    ck_assert_int_eq(glob(TEXT("%s/my.main*.spv", out), 0, NULL, &modules), 0);
    ck_assert_uint_eq(modules.gl_pathc, 2);
    for (size_t i = 0; i < modules.gl_pathc; i++)
        output_of(SOLDER_WITH((Setup){.program = "spirv-val"}, "--target-env", "vulkan1.2",
                              modules.gl_pathv[i]));
    globfree(&modules);
    output_of(SOLDER_WITH((Setup){.program = "c++"}, "-fsyntax-only", "-Wall", "-Iruntime/include",
                          "-xc++", TEXT("%s/my_vulkan.c", out)));

    output_of(SOLDER_WITH(setup, "gen", "-", "--target", "vulkan", "--prefix", "my", "-o", out,
                          "--check"));
    scratch_file("out/my.main.spv", "");
    assert_fails(SOLDER_WITH(setup, "gen", "-", "--target", "vulkan", "--prefix", "my", "-o", out,
                             "--check"),
                 1, "my.main.spv: error: this file is stale");
}
END_TEST
