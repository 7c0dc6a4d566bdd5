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

typedef struct {
    int64_t bytes;
    uint32_t flags;
} Counted;

/* Marks every byte of every block, and notes whether each block lies where a packed one would. */
static Counted count_bytes(const int64_t *blocks, const int64_t *nb, int64_t size)
{
    bool taken[512] = {0};
    Counted counted = {0, SOLDER_CONTIGUOUS | SOLDER_ROWS | SOLDER_DENSE};
    for (int64_t i = 0; i < blocks[0] * blocks[1] * blocks[2] * blocks[3]; i++) {
        int64_t start = 0;
        for (int64_t axis = 0, rest = i; axis < 4; rest /= blocks[axis++])
            start += rest % blocks[axis] * nb[axis];
        if (start != i * size)
            counted.flags &= ~(uint32_t)(SOLDER_CONTIGUOUS | (i < blocks[0] ? SOLDER_ROWS : 0));
        for (int64_t byte = start; byte < start + size; byte++)
            taken[byte] = true;
        counted.bytes = start + size > counted.bytes ? start + size : counted.bytes;
    }
    for (int64_t byte = 0; byte < counted.bytes; byte++)
        counted.flags &= taken[byte] ? ~0U : ~(uint32_t)SOLDER_DENSE;
    return counted;
}

/* The planner and the verifier both take these facts from the graph, so neither would notice a
 * wrong one. Blocks of 2 bytes meet strides that overlap them, follow them, or leave gaps. */
TEST_EACH(spans_and_flags_of_four_axes_agree_with_marking_each_byte, 2)
{
    static const int64_t strides[] = {0, 1, 2, 3, 4, 6, 8, 12, 16};
    const solder_type_info type = {.name = "t", .block_elements = _i ? 8 : 1, .block_bytes = 2};
    int packed = 0;
    for (int n = 0; n < 3 * 2 * 2 * 2 * 9 * 9 * 9 * 9; n++) {
        const int64_t blocks[] = {1 + n % 3, 1 + n / 3 % 2, 1 + n / 6 % 2, 1 + n / 12 % 2};
        const int64_t ne[] = {blocks[0] * type.block_elements, blocks[1], blocks[2], blocks[3]};
        const int64_t nb[] = {strides[n / 24 % 9], strides[n / 216 % 9], strides[n / 1944 % 9],
                              strides[n / 17496]};
        solder_tensor window = {0};
        const Counted counted = count_bytes(blocks, nb, type.block_bytes);
        if (solder_window_measure(&window, &type, ne, nb, 4) || window.bytes != counted.bytes ||
            window.flags != counted.flags)
            ck_abort_msg("window %d has %d bytes and flags %x, not %d and %x", n, (int)window.bytes,
                         window.flags, (int)counted.bytes, counted.flags);
        solder_tensor quick = {0};
        if (!solder_window_measure_packed(&quick, &type, ne, nb))
            continue;
        packed++;
        if (quick.bytes != counted.bytes || quick.flags != counted.flags ||
            memcmp(quick.ne, ne, sizeof ne) != 0 || memcmp(quick.nb, nb, sizeof nb) != 0)
            ck_abort_msg("window %d is measured otherwise as a packed one", n);
    }
    ck_assert_int_gt(packed, 0);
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

TEST(windows_overlap_only_if_they_share_a_byte)
{
    enum { PLACES = 4 };
    for (int n = 0; n < PLACES * PLACES * PLACES * PLACES; n++) {
        const solder_tensor a = {.offset = n % PLACES, .bytes = n / PLACES % PLACES};
        const solder_tensor b = {.offset = n / (PLACES * PLACES) % PLACES,
                                 .bytes = n / (PLACES * PLACES * PLACES)};
        const unsigned shared = ((1U << a.bytes) - 1) << a.offset & ((1U << b.bytes) - 1)
                                                                        << b.offset;
        ck_assert_msg(solder_windows_overlap(&a, &b) == (shared != 0), "pair %d", n);
    }
}
END_TEST
