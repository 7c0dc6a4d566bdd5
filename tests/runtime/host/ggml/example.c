#include "tests/support/command.h"

TEST(the_example_runs_its_kernel_and_leaves_the_rest_to_ggml)
{
    const Setup setup = {.program = BUILD_DIR "/examples/ggml/main"};
    ck_assert_str_eq(output_of(SOLDER_WITH(setup, NULL)), "neg\nrms_mul\n-1 2 -3 4\n");
}
END_TEST
