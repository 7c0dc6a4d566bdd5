#include "rules/kernels/types.h"

#include "rules/fusion.h"
#include "tests/support/test.h"

TEST(every_type_that_ggml_can_multiply_is_in_the_table_and_is_found)
{
    for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++) {
        if (!ggml_get_type_traits_cpu(type)->vec_dot)
            continue;
        const solder_type ours = solder_dialect_find_type(&fusion_dialect, ggml_type_name(type));
        ck_assert_msg(ours != SOLDER_TYPE_UNKNOWN, "%s", ggml_type_name(type));
        ck_assert_int_eq(type_in_ggml(&fusion_dialect, ours), type);
    }
}
