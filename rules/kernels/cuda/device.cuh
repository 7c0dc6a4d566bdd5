/* What the kernels share on the device. */
#ifndef RULES_KERNELS_CUDA_DEVICE_CUH
#define RULES_KERNELS_CUDA_DEVICE_CUH

#include <math.h>
#include <solder/generated/cuda_device.cuh>

#define ON_DEVICE __device__ __forceinline__

namespace solder_library
{

enum { WARP = 32, MOST_THREADS = 512 };

/* Brings a line to the L2 cache, which is coherent, so a kernel may do this before it waits. */
ON_DEVICE void prefetch([[maybe_unused]] const void *address)
{
#ifdef __CUDA_ARCH__
    if (address)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/* Step i along it moves by i * stride, and by `jump` more for each whole run of steps. */
struct Axis {
    int32_t stride, jump;
    uint32_t reciprocal; /* 2^32 over the length of a run, rounded up; 0 if there is one run */

    ON_DEVICE int32_t operator()(int32_t i) const
    {
        return (int32_t)((uint32_t)i * (uint32_t)stride + __umulhi(i, reciprocal) * (uint32_t)jump);
    }
};

/* Where a thread reads an input. It makes them before it waits, so that then only loads are left.
 */
struct Cursor {
    const float *first; /* NULL if the match lacks the input, which then reads as 0 */
    int32_t column_stride, token_stride;

    ON_DEVICE float operator()(int32_t column, int32_t token) const
    {
        return first ? first[column * column_stride + token * token_stride] : 0;
    }
};

/* An f32 input as the kernels see it: by column, head, token and sequence, with no division. Only
 * heads and sequences may come in runs. */
struct Operand {
    const float *data;
    int32_t column_stride, token_stride;
    Axis head, sequence;

    /* At the first token. It also prefetches what is there. */
    ON_DEVICE Cursor from(int32_t column, int32_t at_head, int32_t at_sequence) const
    {
        const int32_t offset = column * column_stride + head(at_head) + sequence(at_sequence);
        const Cursor cursor = {data ? data + offset : nullptr, column_stride, token_stride};
        prefetch(cursor.first);
        return cursor;
    }
};

ON_DEVICE float warp_sum(float value)
{
    return solder_subgroup_sum(value, WARP);
}

ON_DEVICE float warp_peak(float value)
{
    return solder_subgroup_peak(value, WARP);
}

ON_DEVICE float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

ON_DEVICE float silu(float x)
{
    return x * sigmoid(x);
}

ON_DEVICE float softplus(float x)
{
    return x > 20 ? x : log1pf(expf(x));
}

/* ggml's block of q8_1. The first two are f16. */
struct EncodedBlock {
    uint16_t scale, scaled_sum;
    int8_t values[WARP];
};

/* Each thread of the warp brings one value. */
ON_DEVICE void encode_block(EncodedBlock *block, float value)
{
    const float scale = warp_peak(fabsf(value)) / 127;
    const float rounded = scale > 0 ? rintf(value / scale) : 0, sum = warp_sum(rounded);
    block->values[threadIdx.x] = (int8_t)rounded;
    if (threadIdx.x == 0) {
        block->scale = solder_narrow<SOLDER_F16>(scale);
        block->scaled_sum = solder_narrow<SOLDER_F16>(scale * sum);
    }
}

} // namespace solder_library

#endif
