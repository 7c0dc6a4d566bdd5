#include "tests/compat/released.h"

TEST_EACH(a_host_plans_with_the_released_cuda_kernels, REGENERATED)
{
    ck_assert_str_eq(run_released(_i, "cuda_host", NULL), "scaled_sum\n");
}
END_TEST
