/* A user's copy of a released rule file gets the library's kernels, though the library has changed.
 */
#include "tests/support/command.h"

#include <glob.h>
#include <string.h>

#define RELEASED "rules/released/0.1"

static const char ROUTER[] = BUILD_DIR "/tests/rules/released/router";

/* Where `use ggml` is found. */
static const char *const TABLES[] = {"rules", RELEASED "/table"};

TEST_EACH(every_released_rule_has_a_kernel_that_agrees_with_ggml, COUNT_OF(TABLES))
{
    const Outcome outcome = SOLDER("test", RELEASED, "-I", TABLES[_i], "--written-only", "-v");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_ptr_null(strstr(outcome.out, "matching only"));
    assert_contains(outcome.out, "route agrees with ggml");
    assert_contains(outcome.out, "conv_step agrees with ggml");
}
END_TEST

/* Its `route` is not today's. `gate` takes the place of that rule's sigmoid. */
static const char *copy_of_experts(const char *gate)
{
    const char *text = file_text(RELEASED "/experts.solder"), *at = strstr(text, "sigmoid");
    return scratch_file("experts.solder",
                        TEXT("%.*s%s%s", (int)(at - text), text, gate, at + strlen("sigmoid")));
}

static Outcome run_router(const char *gate, const char *table)
{
    const Outcome outcome =
        SOLDER("run", "--force", "--rules", copy_of_experts(gate), "-I", table, "--", ROUTER);
    ck_assert_str_eq(outcome.out, "0.644 0.237\n");
    return outcome;
}

TEST_EACH(run_fuses_a_copy_unless_it_was_edited, COUNT_OF(TABLES))
{
    assert_contains(run_router("sigmoid", TABLES[_i]).err, "fired 1\n");
    ck_assert_ptr_null(strstr(run_router("tanh", TABLES[_i]).err, "fired 1\n"));
}
END_TEST

TEST_EACH(exec_fuses_a_copy_unless_it_was_edited, COUNT_OF(TABLES))
{
    ck_assert_int_eq(SOLDER("capture", "-o", scratch_path("graphs"), "--", ROUTER).status, 0);
    glob_t files;
    ck_assert_int_eq(glob(scratch_path("graphs/*.json"), 0, NULL, &files), 0);
    const char *graph = TEXT("%s", files.gl_pathv[0]), *table = TABLES[_i];
    globfree(&files);
    assert_contains(SOLDER("exec", graph, "--rules", copy_of_experts("sigmoid"), "-I", table).out,
                    "1 of them fused");
    assert_contains(SOLDER("exec", graph, "--rules", copy_of_experts("tanh"), "-I", table).out,
                    "0 of them fused");
}
END_TEST
