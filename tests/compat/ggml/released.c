/* What a ggml backend of release 0.1 has, on today's libraries and command. */
#include "tests/compat/released.h"

#include <string.h>

TEST_EACH(the_example_runs_its_kernel, WAYS)
{
    ck_assert_str_eq(run_released(_i, "ggml", NULL), "neg\nrms_mul\n-1 2 -3 4\n");
}
END_TEST

TEST(the_last_of_the_options_is_honored)
{
    ck_assert_str_eq(run_released(OLD_HEADERS, "ggml_options", NULL), "2 commands\n1 commands\n");
}
END_TEST

TEST(the_manuals_kernel_table_agrees_with_ggml)
{
    const Outcome outcome = SOLDER("test", RELEASED "/kernels/scaled_sum.solder", "--kernels",
                                   RELEASED "/kernels/kernels.c", "--written-only", "-v");
    assert_contains(output_of(outcome), "ok   a sum takes its scale / scaled_sum agrees with ggml");
}
END_TEST
