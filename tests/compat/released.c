/* What a user of release 0.1 has, on today's libraries. */
#include "tests/compat/released.h"

#include "tests/compat/host/output.h"

#include <glob.h>
#include <string.h>

TEST_EACH(the_host_runs_its_generated_kernel, WAYS)
{
    assert_contains(run_released(_i, "host", NULL), HOST_OUTPUT);
}
END_TEST

TEST_EACH(the_example_with_its_own_ir_runs, WAYS)
{
    ck_assert_str_eq(run_released(_i, "own_ir", NULL), "multiply_add\ntimes\n8 28\n");
}
END_TEST

TEST_EACH(the_library_leaves_the_commands_that_its_manual_gave, WAYS)
{
    static const struct {
        const char *model;
        int commands;
    } PLANS[] = {{"gpt-oss-20b", 247},
                 {"gpt2", 103},
                 {"mamba2-130m", 149},
                 {"qwen3-0.6b", 230},
                 {"qwen3.5-0.8b", 221}};
    for (size_t i = 0; i < COUNT_OF(PLANS); i++) {
        const char *graph = TEXT("tests/graphs/%s.decode.json", PLANS[i].model);
        const char *output = run_released(_i, "library", graph);
        ck_assert_str_eq(output, TEXT("%d commands\n", PLANS[i].commands));
    }
}
END_TEST

TEST_EACH(generated_tests_pass, WAYS)
{
    const char *output = run_released(_i, "rule_tests", NULL);
    assert_contains(output, " passed, 0 failed (1 written, ");
}
END_TEST

TEST(every_header_is_still_installed)
{
    glob_t headers;
    ck_assert_int_eq(glob(RELEASED "/include/solder/*", 0, NULL, &headers), 0);
    for (size_t i = 0; i < headers.gl_pathc; i++)
        ck_assert_str_ne(file_text(TEXT(BUILD_DIR "%s", headers.gl_pathv[i] + strlen(RELEASED))),
                         "");
    globfree(&headers);
}
END_TEST

/* `make update-symbols` would hide a lost function from the test of today's listings. */
TEST_EACH(every_function_is_still_exported, 4)
{
    static const char *const LIBRARIES[] = {"", "-json", "-ggml", "-cuda"};
    const char *listing = TEXT("symbols/libsolder%s.txt", LIBRARIES[_i]);
    const Outcome lost =
        SOLDER_WITH((Setup){.program = "comm"}, "-23", TEXT(RELEASED "/%s", listing),
                    TEXT("tests/compat/%s", listing));
    ck_assert_msg(!*output_of(lost), "%s has lost:\n%.1500s", listing, lost.out);
}
END_TEST
