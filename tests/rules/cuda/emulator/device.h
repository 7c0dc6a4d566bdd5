/* As much of CUDA as rules/kernels/cuda uses, for the host's C++ compiler. It is included before
 * each of those files, and takes the place of <solder/generated/cuda_device.cuh>. */
#ifndef TESTS_RULES_CUDA_EMULATOR_DEVICE_H
#define TESTS_RULES_CUDA_EMULATOR_DEVICE_H

#define SOLDER_GENERATED_CUDA_DEVICE_CUH

#include <math.h>
#include <solder/generated/arguments.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are CUDA's names */
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static /* blocks run one at a time */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): part of a declarator */
#define __grid_constant__ &/* so every kernel takes the address of its arguments */

struct Index {
    uint32_t x, y, z;
};
extern Index threadIdx, blockIdx, blockDim, gridDim;

int __syncthreads_or(int predicate);
uint32_t __shfl_xor_sync(uint32_t mask, uint32_t value, int step);

inline void __syncthreads()
{
    __syncthreads_or(0);
}

inline uint32_t __umulhi(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

inline uint32_t __float_as_uint(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float __uint_as_float(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

inline uint32_t max(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

inline float rsqrtf(float value)
{
    return 1 / sqrtf(value);
}

inline float solder_exp(float value)
{
    return expf(value);
}

inline void solder_let_consumers_start()
{
}

void solder_wait_for_producers();
float solder_subgroup_sum(float value, int32_t width);
float solder_subgroup_peak(float value, int32_t width);

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): CUDA's name */
inline bool __any_sync(uint32_t /* mask */, bool predicate)
{
    return solder_subgroup_peak(predicate ? 1 : 0, 32) > 0;
}

extern "C" uint16_t ggml_fp32_to_fp16(float value);
extern "C" float ggml_fp16_to_fp32(uint16_t bits);

template <solder_format Format> float solder_widen(uint16_t bits)
{
    static_assert(Format == SOLDER_F16);
    return ggml_fp16_to_fp32(bits);
}

template <solder_format Format> uint16_t solder_narrow(float value)
{
    static_assert(Format == SOLDER_F16);
    return ggml_fp32_to_fp16(value);
}

#endif
