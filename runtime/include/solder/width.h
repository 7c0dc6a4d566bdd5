/* One source for every vector width, and the choice among them at run time. Needs gcc or clang.
 *
 * Code that uses <solder/vector.h> is included once for each width:
 *
 *     #define SOLDER_LANES 4
 *     #include "loops.h"         // SOLDER_TARGET static void SOLDER_WIDE(scale)(float *x) { … }
 *     #undef SOLDER_LANES
 *     #if SOLDER_X86             // the same with 8 (AVX2, FMA, F16C) and 16 (AVX-512)
 *     #endif
 *
 *     SOLDER_WIDEST(scale)(x);
 */
#ifndef SOLDER_WIDTH_H
#define SOLDER_WIDTH_H

#if defined(__x86_64__)
#define SOLDER_X86 1
#else
#define SOLDER_X86 0
#endif

/* Define it, as any expression, to keep wider vectors from being chosen. */
#ifndef SOLDER_LANES_LIMIT
#define SOLDER_LANES_LIMIT 16
#endif

#define SOLDER_JOIN_NOW(name, lanes) name##_x##lanes
#define SOLDER_JOIN(name, lanes) SOLDER_JOIN_NOW(name, lanes)

/* A name of its own at each width, and the attribute that lets a function use that width. */
#define SOLDER_WIDE(name) SOLDER_JOIN(name, SOLDER_LANES)
#define SOLDER_TARGET SOLDER_WIDE(SOLDER_ISA)
#define SOLDER_ISA_x4
#define SOLDER_ISA_x8 __attribute__((target("avx2,fma,f16c")))
#define SOLDER_ISA_x16 __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl")))

/* For a header's function that is compiled once in a file, and only if something calls it. */
#define SOLDER_SHARED static __attribute__((noinline, unused))

/* How many floats the widest usable vector holds. Every CPU with AVX2 and FMA has F16C. */
static inline int solder_widest_lanes(void)
{
#if SOLDER_X86
    if (SOLDER_LANES_LIMIT >= 16 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return 16;
    if (SOLDER_LANES_LIMIT >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return 8;
#endif
    return 4;
}

/* The function SOLDER_WIDE(name) of some width, and of that one. */
#if SOLDER_X86
#define SOLDER_AT_WIDTH(name, lanes) \
    ((lanes) == 16 ? name##_x16 : (lanes) == 8 ? name##_x8 : name##_x4)
#else
#define SOLDER_AT_WIDTH(name, lanes) ((void)(lanes), name##_x4)
#endif
#define SOLDER_WIDEST(name) SOLDER_AT_WIDTH(name, solder_widest_lanes())

#endif
