/* <math.h> on vectors. Include it once at each width, in place of <solder/vector.h>.
 *
 * Infinities and NaN come out as from <math.h>. Results are within 5e-7 of the true value,
 * relative to it, or to 1 for sin and cos. exp and exp2 give 0 in place of less than 2e-38. */
#include <solder/vector.h>

#ifndef SOLDER_VECTOR_MATH_H
#define SOLDER_VECTOR_MATH_H

#define SOLDER_LN2 0.69314718056F
#define SOLDER_INVERSE_PI 0.31830988618F
#define SOLDER_LOG2E 1.44269504089F

/* Adding this to a small float rounds it, and leaves the integer in the low bits. */
#define SOLDER_ROUNDER 0x1.8p23F

#define solder_trunc SOLDER_WIDE(solder_trunc)
#define solder_floor SOLDER_WIDE(solder_floor)
#define solder_ceil SOLDER_WIDE(solder_ceil)
#define solder_round SOLDER_WIDE(solder_round)
#define solder_horner SOLDER_WIDE(solder_horner)
#define solder_split_power SOLDER_WIDE(solder_split_power)
#define solder_reduce_ln2 SOLDER_WIDE(solder_reduce_ln2)
#define solder_twice_exp SOLDER_WIDE(solder_twice_exp)
#define solder_exp SOLDER_WIDE(solder_exp)
#define solder_exp2 SOLDER_WIDE(solder_exp2)
#define solder_expm1_moderate SOLDER_WIDE(solder_expm1_moderate)
#define solder_expm1 SOLDER_WIDE(solder_expm1)
#define solder_tanh SOLDER_WIDE(solder_tanh)
#define solder_log_parts SOLDER_WIDE(solder_log_parts)
#define solder_log SOLDER_WIDE(solder_log)
#define solder_log2 SOLDER_WIDE(solder_log2)
#define solder_each SOLDER_WIDE(solder_each)
#define solder_sine SOLDER_WIDE(solder_sine)
#define solder_sin SOLDER_WIDE(solder_sin)
#define solder_cos SOLDER_WIDE(solder_cos)
#define solder_erf SOLDER_WIDE(solder_erf)

#endif

#ifdef SOLDER_LANES

SOLDER_INLINE solder_vec solder_trunc(solder_vec x)
{
    const solder_mask fractional = solder_abs(x) < 0x1p23F;
    const solder_vec size = solder_select(fractional, solder_abs(x), solder_splat(0));
    const solder_mask whole = __builtin_convertvector(size, solder_mask);
    const solder_vec cut = solder_with_sign(__builtin_convertvector(whole, solder_vec), x);
    return solder_select(fractional, cut, x);
}

SOLDER_INLINE solder_vec solder_floor(solder_vec x)
{
    const solder_vec whole = solder_trunc(x);
    return solder_select(whole > x, whole - 1.0F, whole);
}

SOLDER_INLINE solder_vec solder_ceil(solder_vec x)
{
    return -solder_floor(-x);
}

SOLDER_INLINE solder_vec solder_round(solder_vec x)
{
    const solder_vec size = solder_abs(x), whole = solder_trunc(size);
    return solder_with_sign(solder_select(size - whole >= 0.5F, whole + 1.0F, whole), x);
}

/* One step of a polynomial in x. Those with no other source are Taylor series. */
SOLDER_INLINE solder_vec solder_horner(solder_vec sum, solder_vec x, float coefficient)
{
    return solder_fma(sum, x, solder_splat(coefficient));
}

/* ---- Exponentials: x = n ln 2 + r, so exp(x) = 2^n exp(r) with r near zero ---- */

/* Rounds x * scale to n, which it returns, and gives 2^(n - 1). That is 0 at n = -126, and
 * still a float at n = 128. */
SOLDER_INLINE solder_vec solder_split_power(solder_vec x, float scale, solder_vec *half_power)
{
    const solder_vec shifted = solder_horner(x, solder_splat(scale), SOLDER_ROUNDER + 126);
    *half_power = (solder_vec)((solder_bits)shifted << 23);
    return shifted - (SOLDER_ROUNDER + 126);
}

/* Returns r. ln 2 comes in two parts, so that n times the first is exact. */
SOLDER_INLINE solder_vec solder_reduce_ln2(solder_vec x, solder_vec *half_power)
{
    const solder_vec n = solder_split_power(x, SOLDER_LOG2E, half_power);
    x = solder_fma(n, solder_splat(-0x1.62e4p-1F), x);
    return solder_fma(n, solder_splat(-0x1.7f7d1cp-20F), x);
}

/* 2 exp(r), by a minimax fit. Terms go in pairs, so that few steps wait for each other. */
SOLDER_INLINE solder_vec solder_twice_exp(solder_vec r)
{
    const solder_vec square = r * r;
    const solder_vec low = solder_horner(solder_splat(1.99999941F), r, 2);
    const solder_vec middle = solder_horner(solder_splat(0.333352764F), r, 0.999982955F);
    const solder_vec high = solder_horner(solder_splat(0.0165805423F), r, 0.0837963366F);
    return solder_fma(solder_fma(high, square, middle), square, low);
}

SOLDER_INLINE solder_vec solder_exp(solder_vec x)
{
    solder_vec half_power;
    x = solder_below(solder_above(x, solder_splat(-87.3F)), solder_splat(89));
    const solder_vec r = solder_reduce_ln2(x, &half_power);
    return solder_twice_exp(r) * half_power;
}

SOLDER_TARGET SOLDER_SHARED solder_vec solder_exp2(solder_vec x)
{
    solder_vec half_power;
    x = solder_below(solder_above(x, solder_splat(-126)), solder_splat(128.25F));
    const solder_vec n = solder_split_power(x, 1, &half_power);
    return solder_twice_exp((x - n) * SOLDER_LN2) * half_power;
}

/* For x between -80 and 80. */
SOLDER_INLINE solder_vec solder_expm1_moderate(solder_vec x)
{
    solder_vec half_power;
    const solder_vec r = solder_reduce_ln2(x, &half_power), square = r * r;
    const solder_vec low = solder_horner(solder_splat(1.0F / 6), r, 1.0F / 2);
    const solder_vec middle = solder_horner(solder_splat(1.0F / 120), r, 1.0F / 24);
    const solder_vec high = solder_horner(solder_splat(1.0F / 5040), r, 1.0F / 720);
    const solder_vec rest = solder_fma(solder_fma(high, square, middle), square, low);
    const solder_vec power = half_power + half_power;
    return solder_fma(solder_fma(rest, square, r), power, power - 1.0F);
}

SOLDER_TARGET SOLDER_SHARED solder_vec solder_expm1(solder_vec x)
{
    const solder_vec moderate = solder_expm1_moderate(solder_above(x, solder_splat(-80)));
    return solder_any(x > 80.0F) ? solder_select(x > 80.0F, solder_exp(x), moderate) : moderate;
}

SOLDER_INLINE solder_vec solder_tanh(solder_vec x)
{
    const solder_vec size = solder_below(solder_abs(x), solder_splat(10));
    const solder_vec grown = solder_expm1_moderate(size + size);
    return solder_with_sign(grown / (grown + 2.0F), x);
}

/* ---- Logarithms: x = 2^n m, with m near one ---- */

/* Returns log(m), or all of log(x) where that is not finite. */
SOLDER_INLINE solder_vec solder_log_parts(solder_vec x, solder_vec *n)
{
    const uint32_t root_of_half = 0x3f3504f3U;
    const solder_mask subnormal = x < 0x1p-126F;
    const solder_bits bits = (solder_bits)solder_select(subnormal, x * 0x1p23F, x) - root_of_half;
    *n = __builtin_convertvector(((solder_mask)bits >> 23) - (subnormal & 23), solder_vec);

    const solder_vec m = (solder_vec)((bits & 0x7fffffU) + root_of_half);
    const solder_vec s = (m - 1.0F) / (m + 1.0F), square = s * s;
    solder_vec sum = solder_horner(solder_splat(2.0F / 9), square, 2.0F / 7);
    sum = solder_horner(solder_horner(sum, square, 2.0F / 5), square, 2.0F / 3);
    sum = solder_select(x < INFINITY, solder_fma(sum, square * s, s + s), x);
    sum = solder_select(x == 0.0F, solder_splat(-INFINITY), sum);
    return solder_select(x < 0.0F, solder_splat(NAN), sum);
}

SOLDER_TARGET SOLDER_SHARED solder_vec solder_log(solder_vec x)
{
    solder_vec n;
    const solder_vec rest = solder_log_parts(x, &n);
    return solder_fma(n, solder_splat(SOLDER_LN2), rest);
}

SOLDER_TARGET SOLDER_SHARED solder_vec solder_log2(solder_vec x)
{
    solder_vec n;
    const solder_vec rest = solder_log_parts(x, &n);
    return solder_fma(rest, solder_splat(SOLDER_LOG2E), n);
}

/* ---- The rest ---- */

/* Far from zero, three parts of pi are too few, and libm takes over. */
SOLDER_TARGET SOLDER_SHARED __attribute__((cold)) solder_vec solder_each(float (*function)(float),
                                                                         solder_vec x)
{
    for (int i = 0; i < SOLDER_LANES; i++)
        x[i] = function(x[i]);
    return x;
}

/* sin(x - turns * pi), negated if the low bit of `shifted` is set. The fit is minimax. */
SOLDER_INLINE solder_vec solder_sine(solder_vec x, solder_vec turns, solder_vec shifted)
{
    solder_vec r = solder_fma(turns, solder_splat(-0x1.92p1F), x);
    r = solder_fma(turns, solder_splat(-0x1.fb4p-11F), r);
    r = solder_fma(turns, solder_splat(-0x1.4442d2p-23F), r);
    const solder_vec square = r * r;
    const solder_vec low = solder_horner(solder_splat(0.00833306461F), square, -0.166666595F);
    const solder_vec high = solder_horner(solder_splat(2.60548033e-06F), square, -0.000198094744F);
    const solder_vec sine = solder_fma(solder_fma(high, square * square, low), square * r, r);
    return (solder_vec)((solder_bits)sine ^ (solder_bits)shifted << 31);
}

SOLDER_INLINE solder_vec solder_sin(solder_vec x)
{
    if (solder_any(solder_abs(x) > 8192.0F))
        return solder_each(sinf, x);
    const solder_vec shifted = solder_horner(x, solder_splat(SOLDER_INVERSE_PI), SOLDER_ROUNDER);
    return solder_sine(x, shifted - SOLDER_ROUNDER, shifted);
}

SOLDER_INLINE solder_vec solder_cos(solder_vec x)
{
    if (solder_any(solder_abs(x) > 8192.0F))
        return solder_each(cosf, x);
    const solder_vec shifted =
        solder_horner(x, solder_splat(SOLDER_INVERSE_PI), 0.5F) + SOLDER_ROUNDER;
    return solder_sine(x, (shifted - SOLDER_ROUNDER) - 0.5F, shifted);
}

/* The tail is formula 7.1.26 of Abramowitz and Stegun. */
SOLDER_TARGET SOLDER_SHARED solder_vec solder_erf(solder_vec x)
{
    const solder_vec size = solder_abs(x), square = x * x;
    solder_vec head = solder_horner(solder_splat(-1.0F / 75600), square, 1.0F / 9360);
    head = solder_horner(solder_horner(head, square, -1.0F / 1320), square, 1.0F / 216);
    head = solder_horner(solder_horner(head, square, -1.0F / 42), square, 1.0F / 10);
    head = solder_horner(solder_horner(head, square, -1.0F / 3), square, 1);

    const solder_vec t = 1.0F / solder_horner(size, solder_splat(0.3275911F), 1);
    solder_vec tail = solder_horner(solder_splat(1.061405429F), t, -1.453152027F);
    tail = solder_horner(solder_horner(tail, t, 1.421413741F), t, -0.284496736F);
    tail = 1.0F - solder_horner(tail, t, 0.254829592F) * t * solder_exp(-square);
    return solder_with_sign(solder_select(size < 0.75F, head * size * 1.1283791671F, tail), x);
}

#endif
