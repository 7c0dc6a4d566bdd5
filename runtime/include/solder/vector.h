/* Vectors of SOLDER_LANES floats, with C's operators. Include it once at each width, as
 * <solder/width.h> shows. It does without <immintrin.h>, which takes longer to compile than most
 * kernels do. */
#ifndef SOLDER_VECTOR_H
#define SOLDER_VECTOR_H

#include <math.h>
#include <solder/width.h>
#include <stdint.h>
#include <string.h>

/* These functions, and the kernels that use them, count on NaN, on infinities and on the order of
 * their sums. clang defines no macro for reordering, so there it is turned off, for the rest of the
 * file. */
#if __FINITE_MATH_ONLY__ || \
    (!defined(__clang__) && (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)))
#error \
    "Solder's kernels give wrong results under -ffast-math; compile this file with -fno-fast-math"
#elif defined(__clang__)
#pragma float_control(precise, on)
#endif

#define SOLDER_INLINE SOLDER_TARGET static inline __attribute__((always_inline, unused))

#define solder_vec SOLDER_WIDE(solder_vec)
#define solder_mask SOLDER_WIDE(solder_mask)
#define solder_bits SOLDER_WIDE(solder_bits)
#define solder_halves SOLDER_WIDE(solder_halves)
#define solder_splat SOLDER_WIDE(solder_splat)
#define solder_load SOLDER_WIDE(solder_load)
#define solder_store SOLDER_WIDE(solder_store)
#define solder_first_lanes SOLDER_WIDE(solder_first_lanes)
#define solder_select SOLDER_WIDE(solder_select)
#define solder_any SOLDER_WIDE(solder_any)
#define solder_fma SOLDER_WIDE(solder_fma)
#define solder_above SOLDER_WIDE(solder_above)
#define solder_below SOLDER_WIDE(solder_below)
#define solder_min SOLDER_WIDE(solder_min)
#define solder_max SOLDER_WIDE(solder_max)
#define solder_abs SOLDER_WIDE(solder_abs)
#define solder_with_sign SOLDER_WIDE(solder_with_sign)
#define solder_sqrt SOLDER_WIDE(solder_sqrt)
#define solder_sum_lanes SOLDER_WIDE(solder_sum_lanes)
#define solder_max_lanes SOLDER_WIDE(solder_max_lanes)
#define solder_from_f16 SOLDER_WIDE(solder_from_f16)
#define solder_to_f16 SOLDER_WIDE(solder_to_f16)
#define solder_from_bf16 SOLDER_WIDE(solder_from_bf16)
#define solder_to_bf16 SOLDER_WIDE(solder_to_bf16)

#endif

#ifdef SOLDER_LANES

typedef float solder_vec __attribute__((vector_size(4 * SOLDER_LANES)));
typedef int32_t solder_mask __attribute__((vector_size(4 * SOLDER_LANES))); /* of a comparison */
typedef uint32_t solder_bits __attribute__((vector_size(4 * SOLDER_LANES)));
typedef uint16_t solder_halves __attribute__((vector_size(2 * SOLDER_LANES))); /* f16 or bf16 */

SOLDER_INLINE solder_vec solder_splat(float value)
{
    const solder_vec zero = {0};
    return value - zero;
}

/* Neither needs alignment. */
SOLDER_INLINE solder_vec solder_load(const float *from)
{
    solder_vec x;
    memcpy(&x, from, sizeof x);
    return x;
}

SOLDER_INLINE void solder_store(float *to, solder_vec x)
{
    memcpy(to, &x, sizeof x);
}

/* True in the first `count` lanes. */
SOLDER_INLINE solder_mask solder_first_lanes(int32_t count)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    solder_mask lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes < count;
}

SOLDER_INLINE solder_vec solder_select(solder_mask which, solder_vec yes, solder_vec no)
{
    return (solder_vec)((which & (solder_mask)yes) | (~which & (solder_mask)no));
}

SOLDER_INLINE int solder_any(solder_mask which)
{
#if SOLDER_LANES == 16
    return __builtin_ia32_cvtd2mask512(which) != 0;
#elif SOLDER_LANES == 8
    int signs;
    __asm__("vmovmskps %1, %0" : "=r"(signs) : "x"(which));
    return signs != 0;
#else
    uint64_t pairs[SOLDER_LANES / 2], any = 0;
    memcpy(pairs, &which, sizeof pairs);
    for (int i = 0; i < SOLDER_LANES / 2; i++)
        any |= pairs[i];
    return any != 0;
#endif
}

/* a * b + c, rounded once or twice. clang fuses it unasked, and gcc not in ISO C. */
SOLDER_INLINE solder_vec solder_fma(solder_vec a, solder_vec b, solder_vec c)
{
#if SOLDER_LANES == 16 && !defined(__clang__)
    __asm__("vfmadd213ps %2, %1, %0" : "+v"(a) : "v"(b), "vm"(c));
    return a;
#elif SOLDER_LANES == 8 && !defined(__clang__)
    return __builtin_ia32_vfmaddps256(a, b, c);
#else
    return a * b + c;
#endif
}

/* The greater and the lesser of two. If either is NaN the result is `x`. */
SOLDER_INLINE solder_vec solder_above(solder_vec x, solder_vec bound)
{
#if SOLDER_LANES > 4
    __asm__("vmaxps %0, %1, %0" : "+v"(x) : "v"(bound));
    return x;
#else
    return solder_select(bound > x, bound, x);
#endif
}

SOLDER_INLINE solder_vec solder_below(solder_vec x, solder_vec bound)
{
#if SOLDER_LANES > 4
    __asm__("vminps %0, %1, %0" : "+v"(x) : "v"(bound));
    return x;
#else
    return solder_select(bound < x, bound, x);
#endif
}

/* As fminf() and fmaxf(): a NaN loses. */
SOLDER_INLINE solder_vec solder_min(solder_vec a, solder_vec b)
{
    return solder_select(a <= INFINITY, solder_below(a, b), b);
}

SOLDER_INLINE solder_vec solder_max(solder_vec a, solder_vec b)
{
    return solder_select(a <= INFINITY, solder_above(a, b), b);
}

SOLDER_INLINE solder_vec solder_abs(solder_vec x)
{
    return (solder_vec)((solder_bits)x & 0x7fffffffU);
}

/* `size` must not be negative. */
SOLDER_INLINE solder_vec solder_with_sign(solder_vec size, solder_vec sign)
{
    return (solder_vec)((solder_bits)size | ((solder_bits)sign & 0x80000000U));
}

SOLDER_INLINE solder_vec solder_sqrt(solder_vec x)
{
#if SOLDER_LANES > 4
    __asm__("vsqrtps %0, %0" : "+v"(x));
#else
    for (int i = 0; i < SOLDER_LANES; i++)
        x[i] = sqrtf(x[i]);
#endif
    return x;
}

SOLDER_INLINE float solder_sum_lanes(solder_vec x)
{
    float __attribute__((vector_size(16))) quads[SOLDER_LANES / 4], sum;
    memcpy(quads, &x, sizeof x);
    sum = quads[0];
    for (int i = 1; i < SOLDER_LANES / 4; i++)
        sum += quads[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* The greatest of `peak` and the lanes that are not NaN. */
SOLDER_INLINE float solder_max_lanes(float peak, solder_vec x)
{
    for (int i = 0; i < SOLDER_LANES; i++)
        peak = x[i] > peak ? x[i] : peak;
    return peak;
}

/* ---- 16-bit floats. Narrowing rounds to the nearest, ties to even, and a NaN stays one. ---- */

SOLDER_INLINE solder_vec solder_from_f16(solder_halves half)
{
#if SOLDER_LANES > 4
    solder_vec x;
    __asm__("vcvtph2ps %1, %0" : "=v"(x) : "v"(half));
    return x;
#else
    const solder_bits bits = __builtin_convertvector(half, solder_bits);
    const solder_vec size = (solder_vec)((bits & 0x7fffU) << 13) * 0x1p112F;
    const solder_bits special = (solder_bits)(size >= 65536.0F) & 0x7f800000U;
    return solder_with_sign((solder_vec)((solder_bits)size | special), (solder_vec)(bits << 16));
#endif
}

SOLDER_INLINE solder_halves solder_to_f16(solder_vec x)
{
#if SOLDER_LANES > 4
    solder_halves half;
    __asm__("vcvtps2ph $0, %1, %0" : "=v"(half) : "v"(x));
    return half;
#else
    const solder_vec size = solder_below(solder_abs(x), solder_splat(65536.0F));
    const solder_bits bits = (solder_bits)size;
    const solder_bits normal = (bits - (112U << 23) + 0xfffU + (bits >> 13 & 1U)) >> 13;
    /* Beside 0.5, a float's last bit is worth as much as a subnormal f16's. */
    const solder_bits tiny = (solder_bits)(size + 0.5F) - 0x3f000000U;
    const solder_bits is_tiny = (solder_bits)(size < 0x1p-14F);
    const solder_bits nan = (solder_bits) ~(size <= INFINITY) & 0x7e00U;
    const solder_bits rest = ((is_tiny & tiny) | (~is_tiny & normal) | nan) & 0x7fffU;
    return __builtin_convertvector(rest | ((solder_bits)x >> 16 & 0x8000U), solder_halves);
#endif
}

SOLDER_INLINE solder_vec solder_from_bf16(solder_halves half)
{
    return (solder_vec)(__builtin_convertvector(half, solder_bits) << 16);
}

SOLDER_INLINE solder_halves solder_to_bf16(solder_vec x)
{
    const solder_bits bits = (solder_bits)x;
    const solder_vec rounded = (solder_vec)(bits + 0x7fffU + (bits >> 16 & 1U));
    const solder_vec kept = solder_select(x <= INFINITY, rounded, (solder_vec)(bits | 0x400000U));
    return __builtin_convertvector((solder_bits)kept >> 16, solder_halves);
}

#endif
