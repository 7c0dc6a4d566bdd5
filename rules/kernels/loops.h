/* The inner loops, in the widest vectors that the CPU has. No pointer needs alignment, and a result
 * may be exactly one of the operands. */
#ifndef RULES_KERNELS_LOOPS_H
#define RULES_KERNELS_LOOPS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_SILU,
    ACTIVATION_SIGMOID,
    ACTIVATION_GELU,
    ACTIVATION_RELU,
    ACTIVATION_TANH,
    ACTIVATION_EXP
} Activation;

/* One token of the gated delta rule, on a square state. */
typedef struct {
    int64_t size;
    const float *q, *k, *v;
    float decay, beta;
} DeltaStep;

/* One token of a state-space scan, on `rows` rows of `size` that decay alike. */
typedef struct {
    int64_t size, rows;
    const float *b, *c, *x;
    float dt, decay;
} ScanStep;

typedef struct {
    void (*add)(float *y, const float *a, const float *b, int64_t count);
    void (*multiply)(float *y, const float *a, const float *b, int64_t count);
    void (*multiply_add)(float *sum, const float *a, const float *b, int64_t count);
    void (*affine)(float *y, const float *x, float factor, float bias, int64_t count);
    float (*dot)(const float *a, const float *b, int64_t count);
    void (*activate)(Activation activation, float *x, int64_t count);
    void (*delta)(const DeltaStep *step, const float *old, float *next, float *out);
    void (*scan)(const ScanStep *step, const float *old, float *next, float *out);
} Loops;

const Loops *loops(void);

/* For 4, 8 or 16 lanes, up to solder_widest_lanes(). */
const Loops *loops_of_width(int lanes);

/* Asks for the bytes that lie a page beyond these, which need not exist. */
__attribute__((always_inline)) static inline void fetch_ahead(const void *data, size_t bytes)
{
    enum { DISTANCE = 4096, CACHE_LINE = 64 };
    for (size_t i = 0; i < bytes; i += CACHE_LINE)
        __builtin_prefetch((const char *)data + DISTANCE + i);
}

#endif
