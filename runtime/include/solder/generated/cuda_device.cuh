/* What generated CUDA kernels call on the device: the loop IR's vectors and intrinsics. It needs
 * no other header of CUDA's, so NVRTC compiles it quickly. */
#ifndef SOLDER_GENERATED_CUDA_DEVICE_CUH
#define SOLDER_GENERATED_CUDA_DEVICE_CUH

#include <solder/generated/arguments.h>

#ifdef __CUDACC_RTC__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif

#define SOLDER_INTRINSIC static __device__ __forceinline__

struct alignas(16) solder_vec {
    float x, y, z, w;
};

struct alignas(16) solder_words {
    int32_t x, y, z, w;
};

struct solder_mask {
    bool x, y, z, w;
};

SOLDER_INTRINSIC solder_vec solder_splat(float a)
{
    return {a, a, a, a};
}

SOLDER_INTRINSIC solder_vec solder_select(solder_mask test, solder_vec yes, solder_vec no)
{
    return {test.x ? yes.x : no.x, test.y ? yes.y : no.y, test.z ? yes.z : no.z,
            test.w ? yes.w : no.w};
}

/* clang-format off */
#define SOLDER_OPERATOR(Result, symbol)                                                 \
    SOLDER_INTRINSIC Result operator symbol(solder_vec a, solder_vec b)                 \
    { return {a.x symbol b.x, a.y symbol b.y, a.z symbol b.z, a.w symbol b.w}; }        \
    SOLDER_INTRINSIC Result operator symbol(solder_vec a, float b)                      \
    { return a symbol solder_splat(b); }                                                \
    SOLDER_INTRINSIC Result operator symbol(float a, solder_vec b)                      \
    { return solder_splat(a) symbol b; }

#define SOLDER_OF_ONE(name, value)                                                      \
    SOLDER_INTRINSIC float name(float a) { return value; }                              \
    SOLDER_INTRINSIC solder_vec name(solder_vec a)                                      \
    { return {name(a.x), name(a.y), name(a.z), name(a.w)}; }

#define SOLDER_OF_TWO(name, value)                                                      \
    SOLDER_INTRINSIC float name(float a, float b) { return value; }                     \
    SOLDER_INTRINSIC solder_vec name(solder_vec a, solder_vec b)                        \
    { return {name(a.x, b.x), name(a.y, b.y), name(a.z, b.z), name(a.w, b.w)}; }

SOLDER_OPERATOR(solder_vec, +)
SOLDER_OPERATOR(solder_vec, -)
SOLDER_OPERATOR(solder_vec, *)
SOLDER_OPERATOR(solder_vec, /)
SOLDER_OPERATOR(solder_mask, <)
SOLDER_OPERATOR(solder_mask, <=)
SOLDER_OPERATOR(solder_mask, >)
SOLDER_OPERATOR(solder_mask, >=)
SOLDER_OPERATOR(solder_mask, ==)
SOLDER_OPERATOR(solder_mask, !=)
SOLDER_OF_ONE(solder_abs, fabsf(a))
SOLDER_OF_ONE(solder_ceil, ceilf(a))
SOLDER_OF_ONE(solder_cos, cosf(a))
SOLDER_OF_ONE(solder_erf, erff(a))
SOLDER_OF_ONE(solder_exp, __expf(a))
SOLDER_OF_ONE(solder_exp2, exp2f(a))
SOLDER_OF_ONE(solder_expm1, expm1f(a))
SOLDER_OF_ONE(solder_floor, floorf(a))
SOLDER_OF_ONE(solder_log, logf(a))
SOLDER_OF_ONE(solder_log2, log2f(a))
SOLDER_OF_ONE(solder_round, roundf(a))
SOLDER_OF_ONE(solder_sin, sinf(a))
SOLDER_OF_ONE(solder_sqrt, sqrtf(a))
SOLDER_OF_ONE(solder_tanh, tanhf(a))
SOLDER_OF_ONE(solder_trunc, truncf(a))
SOLDER_OF_TWO(solder_max, fmaxf(a, b))
SOLDER_OF_TWO(solder_min, fminf(a, b))
/* clang-format on */

SOLDER_INTRINSIC solder_vec operator-(solder_vec a)
{
    return {-a.x, -a.y, -a.z, -a.w};
}

SOLDER_INTRINSIC float solder_sum_lanes(solder_vec a)
{
    return (a.x + a.y) + (a.z + a.w);
}

SOLDER_INTRINSIC float solder_peak_lanes(solder_vec a)
{
    return fmaxf(fmaxf(a.x, a.y), fmaxf(a.z, a.w));
}

/* ---- Memory. An offset counts elements of the format. ---- */

template <solder_format Format> SOLDER_INTRINSIC float solder_widen(uint16_t bits)
{
    float wide = __uint_as_float((uint32_t)bits << 16);
    if (Format == SOLDER_F16)
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
    return wide;
}

template <solder_format Format> SOLDER_INTRINSIC uint16_t solder_narrow(float wide)
{
    const uint32_t all = __float_as_uint(wide);
    uint16_t bits = (wide == wide ? all + 0x7fffU + (all >> 16 & 1U) : all | 0x400000U) >> 16;
    if (Format == SOLDER_F16)
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
    return bits;
}

template <solder_format Format> SOLDER_INTRINSIC float solder_round_to(float a)
{
    return solder_widen<Format>(solder_narrow<Format>(a));
}

template <solder_format Format> SOLDER_INTRINSIC solder_vec solder_round_to(solder_vec a)
{
    return {solder_round_to<Format>(a.x), solder_round_to<Format>(a.y),
            solder_round_to<Format>(a.z), solder_round_to<Format>(a.w)};
}

template <solder_format Format, class Offset>
SOLDER_INTRINSIC auto solder_load(const void *data, Offset offset)
{
    if constexpr (Format == SOLDER_F32)
        return ((const float *)data)[offset];
    else if constexpr (Format == SOLDER_I32)
        return ((const int32_t *)data)[offset];
    else if constexpr (Format == SOLDER_I64)
        return ((const int64_t *)data)[offset];
    else if constexpr (Format == SOLDER_U8)
        return (int32_t)((const uint8_t *)data)[offset];
    else if constexpr (Format == SOLDER_I8)
        return (int32_t)((const int8_t *)data)[offset];
    else
        return solder_widen<Format>(((const uint16_t *)data)[offset]);
}

template <solder_format Format, class Offset>
SOLDER_INTRINSIC auto solder_load_vector(const void *data, Offset offset)
{
    if constexpr (Format == SOLDER_F32) {
        const float4 four = *(const float4 *)((const float *)data + offset);
        return solder_vec{four.x, four.y, four.z, four.w};
    } else if constexpr (Format == SOLDER_I32) {
        const int4 four = *(const int4 *)((const int32_t *)data + offset);
        return solder_words{four.x, four.y, four.z, four.w};
    } else {
        const ushort4 four = *(const ushort4 *)((const uint16_t *)data + offset);
        return solder_vec{solder_widen<Format>(four.x), solder_widen<Format>(four.y),
                          solder_widen<Format>(four.z), solder_widen<Format>(four.w)};
    }
}

template <solder_format Format, class Offset>
SOLDER_INTRINSIC void solder_store(void *data, Offset offset, float a)
{
    if constexpr (Format == SOLDER_F32)
        ((float *)data)[offset] = a;
    else
        ((uint16_t *)data)[offset] = solder_narrow<Format>(a);
}

template <solder_format Format, class Offset>
SOLDER_INTRINSIC void solder_store(void *data, Offset offset, int32_t a)
{
    if constexpr (Format == SOLDER_U16)
        ((uint16_t *)data)[offset] = (uint16_t)a;
    else
        ((int32_t *)data)[offset] = a;
}

template <solder_format Format, class Offset>
SOLDER_INTRINSIC void solder_store(void *data, Offset offset, solder_vec a)
{
    if constexpr (Format == SOLDER_F32)
        *(float4 *)((float *)data + offset) = {a.x, a.y, a.z, a.w};
    else
        *(ushort4 *)((uint16_t *)data +
                     offset) = {solder_narrow<Format>(a.x), solder_narrow<Format>(a.y),
                                solder_narrow<Format>(a.z), solder_narrow<Format>(a.w)};
}

/* ---- Four bytes in a word ---- */

SOLDER_INTRINSIC int32_t solder_dot_bytes(int32_t a, int32_t b, int32_t sum)
{
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

SOLDER_INTRINSIC int32_t solder_pick_bytes(int32_t low, int32_t high, int32_t choice)
{
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(choice));
    return low;
}

SOLDER_INTRINSIC int32_t solder_shift_words(int32_t low, int32_t high, int32_t bits)
{
    asm("shf.r.wrap.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bits));
    return low;
}

SOLDER_INTRINSIC int32_t solder_pack_bytes(solder_vec a)
{
    const int32_t low = solder_pick_bytes(__float2int_rn(a.x), __float2int_rn(a.y), 0x40);
    const int32_t high = solder_pick_bytes(__float2int_rn(a.z), __float2int_rn(a.w), 0x40);
    return solder_pick_bytes(low, high, 0x5410);
}

/* Left to itself, the compiler reads an argument only when a result is waiting for it. */
SOLDER_INTRINSIC int32_t solder_hold(int32_t a)
{
    asm volatile("" : "+r"(a));
    return a;
}

/* ---- Copies that run beside the threads. Shared memory starts with a barrier for each slot. ----
 */

extern __shared__ __align__(128) char solder_shared[];

#if __CUDA_ARCH__ >= 900
/* What is copied is read once, so it should not push anything else out of the L2 cache. */
SOLDER_INTRINSIC void solder_start_copy(char *to, const char *from, int32_t bytes, int32_t slot,
                                        bool is_first)
{
    const uint32_t barrier = (uint32_t)__cvta_generic_to_shared(solder_shared) + 8 * slot;
    if (is_first) { /* with a fence of shared memory alone, products that stream were slower */
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                     "fence.mbarrier_init.release.cluster;\n"
                     "fence.proxy.async;" ::"r"(barrier)
                     : "memory");
        __syncwarp(__activemask()); /* that is one instruction for a warp, as racecheck sees it */
    }
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
    if (bytes > 0) /* on compute capability 12, shared::cluster would be a call to the driver */
        asm volatile(
            "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;\n"
            "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.L2::cache_hint "
            "[%0], [%1], %2, [%3], policy; }" ::"r"((uint32_t)__cvta_generic_to_shared(to)),
            "l"(from), "r"(bytes), "r"(barrier)
            : "memory");
}

SOLDER_INTRINSIC void solder_prefetch(const char *data, int32_t offset)
{
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(data + offset),
                 "r"((int32_t)SOLDER_GPU_PREFETCHED_BYTES)
                 : "memory");
}

SOLDER_INTRINSIC void solder_await_copy(int32_t slot, int32_t number)
{
    const uint32_t barrier = (uint32_t)__cvta_generic_to_shared(solder_shared) + 8 * slot;
    for (int32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                     "selp.s32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(barrier), "r"(number & 1)
                     : "memory");
}
#endif

/* ---- Threads ---- */

/* Over each run of `width` threads, a power of two. The whole warp must call them. */
SOLDER_INTRINSIC float solder_subgroup_sum(float a, int32_t width)
{
#pragma unroll
    for (int step = 16; step > 0; step /= 2)
        if (step < width)
            a += __shfl_xor_sync(~0U, a, step);
    return a;
}

SOLDER_INTRINSIC float solder_subgroup_peak(float a, int32_t width)
{
#pragma unroll
    for (int step = 16; step > 0; step /= 2)
        if (step < width)
            a = fmaxf(a, __shfl_xor_sync(~0U, a, step));
    return a;
}

SOLDER_INTRINSIC int32_t solder_subgroup_pair(int32_t a, int32_t distance)
{
    return a | __shfl_xor_sync(~0U, a, distance);
}

SOLDER_INTRINSIC void solder_let_consumers_start()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

SOLDER_INTRINSIC void solder_wait_for_producers()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#endif
