/* The elements that one thread of a generated CUDA kernel has in hand, and their arithmetic. */
#ifndef SOLDER_CUDA_LANES_CUH
#define SOLDER_CUDA_LANES_CUH

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <solder/cuda_layout.h>

#define SOLDER_DEVICE __device__ __forceinline__

#define SOLDER_EACH_LANE(Result, value)                                   \
    Result result;                                                        \
    _Pragma("unroll") for (int i = 0; i < N; i++) result.at[i] = (value); \
    return result;

#define SOLDER_OF_ONE(name, value)                         \
    friend SOLDER_DEVICE solder_lanes name(solder_lanes x) \
    {                                                      \
        SOLDER_EACH_LANE(solder_lanes, value(x.at[i]))     \
    }

#define SOLDER_OF_TWO(name, value)                                         \
    friend SOLDER_DEVICE solder_lanes name(solder_lanes x, solder_lanes y) \
    {                                                                      \
        SOLDER_EACH_LANE(solder_lanes, value(x.at[i], y.at[i]))            \
    }

#define SOLDER_OPERATOR(Result, symbol)                                         \
    friend SOLDER_DEVICE Result operator symbol(solder_lanes x, solder_lanes y) \
    {                                                                           \
        SOLDER_EACH_LANE(Result, x.at[i] symbol y.at[i])                        \
    }

/* The bits of an f16 or a bf16, as a float and from one. */
SOLDER_DEVICE float solder_from_half(uint32_t bits, bool is_f16)
{
    return is_f16 ? __half2float(__ushort_as_half((uint16_t)bits)) : __uint_as_float(bits << 16);
}

SOLDER_DEVICE uint32_t solder_to_half(float x, bool is_f16)
{
    return is_f16 ? __half_as_ushort(__float2half_rn(x))
                  : __bfloat16_as_ushort(__float2bfloat16_rn(x));
}

SOLDER_DEVICE float solder_round_one(float x, solder_format format)
{
    const bool is_f16 = format == SOLDER_F16;
    return format == SOLDER_F32 ? x : solder_from_half(solder_to_half(x, is_f16), is_f16);
}

/* A float converts to it, so the two mix freely. */
template <int N> struct solder_lanes {
    float at[N];

    struct mask {
        bool at[N];
    };

    solder_lanes() = default;

    SOLDER_DEVICE solder_lanes(float x)
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            at[i] = x;
    }

    SOLDER_DEVICE float operator[](int lane) const
    {
        return at[lane];
    }

    friend SOLDER_DEVICE solder_lanes solder_select(mask test, solder_lanes yes, solder_lanes no)
    {
        SOLDER_EACH_LANE(solder_lanes, test.at[i] ? yes.at[i] : no.at[i])
    }

    friend SOLDER_DEVICE solder_lanes solder_round_to(solder_lanes x, solder_format format){
        SOLDER_EACH_LANE(solder_lanes, solder_round_one(x.at[i], format))}

    /* clang-format off */
    SOLDER_OPERATOR(solder_lanes, +)
    SOLDER_OPERATOR(solder_lanes, -)
    SOLDER_OPERATOR(solder_lanes, *)
    SOLDER_OPERATOR(solder_lanes, /)
    SOLDER_OPERATOR(mask, <)
    SOLDER_OPERATOR(mask, <=)
    SOLDER_OPERATOR(mask, >)
    SOLDER_OPERATOR(mask, >=)
    SOLDER_OPERATOR(mask, ==)
    SOLDER_OPERATOR(mask, !=)
    SOLDER_OF_ONE(operator-, -)
    SOLDER_OF_ONE(solder_abs, fabsf)
    SOLDER_OF_ONE(solder_ceil, ceilf)
    SOLDER_OF_ONE(solder_cos, cosf)
    SOLDER_OF_ONE(solder_erf, erff)
    SOLDER_OF_ONE(solder_exp, __expf)
    SOLDER_OF_ONE(solder_exp2, exp2f)
    SOLDER_OF_ONE(solder_expm1, expm1f)
    SOLDER_OF_ONE(solder_floor, floorf)
    SOLDER_OF_ONE(solder_log, logf)
    SOLDER_OF_ONE(solder_log2, log2f)
    SOLDER_OF_ONE(solder_round, roundf)
    SOLDER_OF_ONE(solder_sin, sinf)
    SOLDER_OF_ONE(solder_sqrt, sqrtf)
    SOLDER_OF_ONE(solder_tanh, tanhf)
    SOLDER_OF_ONE(solder_trunc, truncf)
    SOLDER_OF_TWO(solder_max, fmaxf)
    SOLDER_OF_TWO(solder_min, fminf)
    /* clang-format on */
};

SOLDER_DEVICE solder_lanes<1> solder_round_to(float x, solder_format format)
{
    return solder_round_one(x, format);
}

#endif
