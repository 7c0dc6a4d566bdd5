#include "gen/tools/exec/plugin/values.h"

#include "tests/support/test.h"

#include <math.h>

enum { WIDTH = 256, ROWS = 64 };

static struct ggml_tensor layout_of(enum ggml_type type, int64_t width, int64_t rows, size_t stride)
{
    return (struct ggml_tensor){
        .type = type,
        .ne = {width, rows, 1, 1},
        .nb = {ggml_type_size(type), stride, stride * (size_t)rows, stride * (size_t)rows}};
}

static Difference compare_pairs(float got, float expected)
{
    const struct ggml_tensor layout = layout_of(GGML_TYPE_F32, 2, 1, 8);
    return values_compare(&layout, (const char *)(float[]){1, got},
                          (const char *)(float[]){1, expected});
}

TEST(only_an_undefined_element_may_be_anything)
{
    ck_assert(compare_pairs(3, NAN).largest == 0);
    ck_assert(compare_pairs(-INFINITY, -INFINITY).largest == 0);
    ck_assert(isinf(compare_pairs(NAN, 3).largest));
    ck_assert(isinf(compare_pairs(3, INFINITY).largest));
}

TEST(a_large_cache_does_not_hide_one_wrong_row)
{
    static float got[ROWS][WIDTH], expected[ROWS][WIDTH];
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < WIDTH; i++) {
            expected[row][i] = row == 5 ? 1 : 1000;
            got[row][i] = row == 5 ? 2 : 1000;
        }
    const struct ggml_tensor layout = layout_of(GGML_TYPE_F32, WIDTH, ROWS, sizeof *got);
    const Difference difference =
        values_compare(&layout, (const char *)got, (const char *)expected);
    ck_assert_double_eq_tol(difference.largest, 0.5, 0.01);
    ck_assert_double_eq_tol(difference.average, 1, 0.01);
    ck_assert_int_eq(difference.element, 5 * (int64_t)WIDTH);
}

TEST(the_gaps_between_rows_are_neither_compared_nor_copied)
{
    int32_t got[] = {1, 2, 77, 3, 4};
    const int32_t expected[] = {1, 2, 88, 3, 5};
    const struct ggml_tensor layout = layout_of(GGML_TYPE_I32, 2, 2, 12);
    const Difference difference =
        values_compare(&layout, (const char *)got, (const char *)expected);
    ck_assert(isinf(difference.largest));
    ck_assert_int_eq(difference.element, 3);

    values_copy(&layout, (char *)got, (const char *)expected);
    ck_assert_int_eq(got[2], 77);
    ck_assert(values_compare(&layout, (const char *)got, (const char *)expected).largest == 0);
}
