/* `solder test`, with the CUDA kernels in the emulator in place of the CPU's. */
#include "tests/support/command.h"

#include <stdlib.h>
#include <string.h>

/* Each rule or test of a file that holds `phrase`. */
static const char *blocks_with(const char *path, const char *phrase)
{
    const char *blocks = "";
    for (const char *at = file_text(path), *end; (end = strstr(at, "\n}\n")); at = end + 3) {
        const char *block = TEXT("%.*s", (int)(end + 3 - at), at);
        if (strstr(block, phrase))
            blocks = TEXT("%s%s", blocks, block);
    }
    ck_assert_str_ne(blocks, "");
    return blocks;
}

/* The library's rules that have such kernels, and their tests. */
static const char *library_rules(void)
{
    return TEXT("%s%s%s%s%s%s%s", file_text("rules/recurrent.solder"),
                blocks_with("rules/flash_attention.solder", "rule lone_attention "),
                blocks_with("rules/flash_attention.solder", "expect lone_attention fires"),
                blocks_with("rules/experts.solder", "rule route {"),
                blocks_with("rules/experts.solder", "expect route fires"),
                blocks_with("rules/norms.solder", "rule residual_norm_wide "),
                blocks_with("rules/norms.solder", "expect residual_norm_wide fires"));
}

/* Returns the emulator's log. */
static const char *emulate(const char *rules)
{
    const char *log = scratch_file("log", "");
    setenv("EMULATOR", BUILD_DIR "/tests/rules/cuda/emulator.so", 1);
    setenv("EMULATOR_LOG", log, 1);
    setenv("OMP_WAIT_POLICY", "passive", 1);
    const Outcome outcome =
        SOLDER("test", scratch_file("emulated.solder", rules), "-I", "rules", "--kernels",
               "tests/rules/cuda/emulator/table.c", "--written-only");
    ck_assert_msg(outcome.status == 0, "%.1500s%.1500s", outcome.out, outcome.err);
    return file_text(log);
}

static const char *with_sizes(void)
{
    return TEXT("%s%s", library_rules(), file_text("tests/rules/cuda/sizes.txt"));
}

TEST_EACH(the_written_tests_run_on_the_cuda_kernels_in_either_order, 2)
{
    if (_i == 1)
        setenv("EMULATOR_BACKWARD", "1", 1);
    const char *log = emulate(with_sizes());
    ck_assert_pstr_eq(strstr(log, "declined"), NULL);
    const char *rules = library_rules();
    for (const char *at = rules; (at = strstr(at, " emit ")); at++)
        assert_contains(log, TEXT("ran %.*s\n", (int)strcspn(at + 6, "("), at + 6));
    assert_contains(log, "ran encode\n");
    assert_contains(log, "gathered conv_step\n");
    assert_contains(log, "faulted conv_step\n");
    assert_contains(log, "faulted delta_net_rms\n");
    assert_contains(log, "faulted scan_layer\n");
}

TEST(a_long_prompt_is_left_to_the_host)
{
    const char *log =
        emulate(TEXT("use ggml\n%s%s", blocks_with("rules/recurrent.solder", "rule conv_silu {"),
                     "test \"33 tokens\" {\n"
                     "    output silu(ssm_conv(input f32[36, 8], weight f32[4, 8]))\n"
                     "    expect conv_silu fires 1\n"
                     "}\n"));
    assert_contains(log, "declined conv_silu: it takes at most 32 tokens\n");
    ck_assert_pstr_eq(strstr(log, "ran "), NULL);
}
