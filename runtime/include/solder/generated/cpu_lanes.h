/* What the loops of a generated CPU kernel call. Include it once at each width. */
#include <solder/generated/arguments.h>
#include <solder/tile.h>

#ifndef SOLDER_GENERATED_CPU_LANES_H
#define SOLDER_GENERATED_CPU_LANES_H

#define solder_load_first SOLDER_WIDE(solder_load_first)
#define solder_store_first SOLDER_WIDE(solder_store_first)
#define solder_round_one SOLDER_WIDE(solder_round_one)
#define solder_peak_lanes SOLDER_WIDE(solder_peak_lanes)
#define solder_read_element SOLDER_WIDE(solder_read_element)
#define solder_write_half SOLDER_WIDE(solder_write_half)
#define solder_lane_numbers SOLDER_WIDE(solder_lane_numbers)
#define solder_permute SOLDER_WIDE(solder_permute)
#define solder_look_up SOLDER_WIDE(solder_look_up)

/* The address may lie past any object, which pointer arithmetic must not. */
static inline __attribute__((always_inline)) void solder_prefetch(const float *data, int64_t offset)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)data + (uintptr_t)offset * sizeof(float)), 0, 2);
}

#endif

#ifdef SOLDER_LANES

/* Of any format but f32. */
SOLDER_INLINE float solder_read_element(const void *data, int64_t number, int64_t format)
{
    if (format == SOLDER_I32)
        return (float)((const int32_t *)data)[number];
    if (format == SOLDER_I64)
        return (float)((const int64_t *)data)[number];
    const solder_halves half = {((const uint16_t *)data)[number]};
    return (format == SOLDER_F16 ? solder_from_f16(half) : solder_from_bf16(half))[0];
}

SOLDER_INLINE void solder_write_half(void *data, int64_t number, float x)
{
    ((uint16_t *)data)[number] = solder_to_f16(solder_splat(x))[0];
}

SOLDER_INLINE solder_vec solder_lane_numbers(void)
{
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return solder_load(numbers);
}

/* Both touch only the first `count` floats, which are fewer than the lanes. The rest read as 0. */
SOLDER_INLINE solder_vec solder_load_first(const float *from, int64_t count)
{
    solder_vec x = {0};
#if SOLDER_LANES == 16
    x = __builtin_ia32_loadups512_mask(from, x, (uint16_t)((1U << count) - 1));
#elif SOLDER_LANES == 8
    x = __builtin_ia32_maskloadps256((const solder_vec *)(const void *)from,
                                     solder_first_lanes((int32_t)count));
#else
    x = (solder_vec){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
#endif
    return x;
}

SOLDER_INLINE void solder_store_first(float *to, solder_vec x, int64_t count)
{
#if SOLDER_LANES == 16
    __builtin_ia32_storeups512_mask(to, x, (uint16_t)((1U << count) - 1));
#elif SOLDER_LANES == 8
    __builtin_ia32_maskstoreps256((solder_vec *)(void *)to, solder_first_lanes((int32_t)count), x);
#else
    to[0] = x[0];
    if (count > 1)
        to[1] = x[1];
    if (count > 2)
        to[2] = x[2];
#endif
}

SOLDER_INLINE solder_vec solder_permute(solder_vec x, solder_mask lanes)
{
#if !defined(__clang__)
    return __builtin_shuffle(x, lanes);
#elif SOLDER_LANES == 16
    return __builtin_ia32_permvarsf512(x, lanes);
#elif SOLDER_LANES == 8
    return __builtin_ia32_permvarsf256(x, lanes);
#else
    return (solder_vec){x[lanes[0]], x[lanes[1]], x[lanes[2]], x[lanes[3]]};
#endif
}

/* The elements with these numbers, of `count`; and 0 for any other number. They often lie in one
 * vector. */
SOLDER_INLINE solder_vec solder_look_up(const float *data, solder_vec numbers, int64_t count,
                                        int64_t format)
{
    solder_vec x = {0};
    if (format == SOLDER_F32 && numbers[0] >= 0 && numbers[0] < (float)count) {
        const int64_t first = (int64_t)numbers[0] & -SOLDER_LANES;
        const solder_vec lanes = numbers - (float)first;
        if (first + SOLDER_LANES <= count && !solder_any(~((lanes >= 0) & (lanes < SOLDER_LANES))))
            return solder_permute(solder_load(data + first),
                                  __builtin_convertvector(lanes, solder_mask));
    }
    for (int i = 0; i < SOLDER_LANES; i++)
        if (numbers[i] >= 0 && numbers[i] < (float)count)
            x[i] = format == SOLDER_F32 ? data[(int64_t)numbers[i]]
                                        : solder_read_element(data, (int64_t)numbers[i], format);
    return x;
}

SOLDER_INLINE float solder_round_one(float x, solder_format format)
{
    return solder_round_to(solder_splat(x), format)[0];
}

SOLDER_INLINE float solder_peak_lanes(solder_vec x)
{
    return solder_max_lanes(-INFINITY, x);
}

#endif
