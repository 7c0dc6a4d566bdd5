#include "runtime/graph/window.h"
#include "tests/support/test.h"
#include "tests/support/toy_dialect.h"

enum { SHAPES = 3 * 3 * 3 * 7 * 7 * 7 };

static solder_tensor measure(solder_type type, const int64_t *ne, const int64_t *nb)
{
    solder_tensor tensor = {.type = type};
    if (solder_window_measure(&tensor, &toy_dialect.types[type], ne, nb, 3))
        ck_abort_msg("the shape is refused");
    return tensor;
}

/* Every f32 window of up to 3 x 3 x 3 with strides of 0 to 6, and a bit for each element in it. */
static solder_tensor nth_window(int n, uint64_t *elements)
{
    const int64_t ne[] = {1 + n % 3, 1 + n / 3 % 3, 1 + n / 9 % 3};
    const int64_t step[] = {n / 27 % 7, n / 189 % 7, n / 1323};
    *elements = 0;
    for (int64_t i = 0; i < ne[0] * ne[1] * ne[2]; i++)
        *elements |= (uint64_t)1 << (i % ne[0] * step[0] + i / ne[0] % ne[1] * step[1] +
                                     i / ne[0] / ne[1] * step[2]);
    return measure(TOY_F32, ne, (const int64_t[]){4 * step[0], 4 * step[1], 4 * step[2]});
}

TEST(bytes_and_density_agree_with_counting)
{
    for (int n = 0; n < SHAPES; n++) {
        uint64_t elements;
        const solder_tensor window = nth_window(n, &elements);
        const bool gapless = (elements & (elements + 1)) == 0;
        if (elements >> (window.bytes / 4 - 1) != 1 || gapless != !!(window.flags & SOLDER_DENSE))
            ck_abort_msg("window %d", n);
    }
}
END_TEST

TEST(contains_never_claims_a_missing_element)
{
    int with_gaps = 0;
    for (int a = 0; a < SHAPES; a += 13) {
        for (int b = 0; b < SHAPES; b += 17) {
            uint64_t outside, inside;
            const solder_tensor outer = nth_window(a, &outside), inner = nth_window(b, &inside);
            if (!solder_window_contains(&toy_dialect, &outer, &inner))
                continue;
            with_gaps += !(outer.flags & SOLDER_DENSE);
            if (inside & ~outside)
                ck_abort_msg("window %d in window %d", b, a);
        }
    }
    ck_assert_int_gt(with_gaps, 100);
}
END_TEST

TEST(a_window_with_equal_strides_contains_its_transpose)
{
    const int64_t strides[] = {8, 8, 8};
    const solder_tensor wide = measure(TOY_F32, (const int64_t[]){3, 2, 1}, strides);
    const solder_tensor tall = measure(TOY_F32, (const int64_t[]){2, 3, 1}, strides);
    const solder_tensor less = measure(TOY_F32, (const int64_t[]){2, 2, 1}, strides);
    ck_assert(solder_window_contains(&toy_dialect, &tall, &wide));
    ck_assert(!solder_window_contains(&toy_dialect, &less, &wide));
}
END_TEST

TEST(layout_ignores_axes_of_one_element)
{
    const int64_t ne[] = {4, 1, 2};
    const uint32_t layout = SOLDER_CONTIGUOUS | SOLDER_ROWS;
    ck_assert_uint_eq(measure(TOY_F32, ne, (const int64_t[]){4, 999, 16}).flags & layout, layout);
    ck_assert_uint_eq(measure(TOY_F32, ne, (const int64_t[]){4, 16, 32}).flags & layout,
                      SOLDER_ROWS);
    ck_assert_uint_eq(measure(TOY_F32, ne, (const int64_t[]){8, 32, 4}).flags & layout, 0);
}
END_TEST

TEST(block_types_are_measured_in_blocks)
{
    const solder_tensor matrix = measure(TOY_Q8_0, (const int64_t[]){64, 3, 1}, NULL);
    ck_assert_int_eq(matrix.nb[1], 68);
    ck_assert_int_eq(matrix.bytes, 204);
}
END_TEST

TEST(reshape_is_congruent_and_transpose_is_not)
{
    const int64_t square[] = {4, 4, 1};
    const solder_tensor matrix = measure(TOY_F32, square, NULL);
    const solder_tensor flat = measure(TOY_F32, (const int64_t[]){16, 1, 1}, NULL);
    const solder_tensor turned = measure(TOY_F32, square, (const int64_t[]){16, 4, 64});
    ck_assert(solder_windows_congruent(&matrix, &flat));
    ck_assert(!solder_windows_congruent(&matrix, &turned));
}
END_TEST
