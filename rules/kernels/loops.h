/* The inner loops, in the widest vectors that the CPU has. No pointer needs alignment, and a result
 * may be exactly one of the operands. */
#ifndef RULES_KERNELS_LOOPS_H
#define RULES_KERNELS_LOOPS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { ACTIVATION_SILU, ACTIVATION_SIGMOID, ACTIVATION_EXP } Activation;

/* One token, on a state of `rows` rows of `size`. Each row decays, gains `key` times `rate` times
 * its value, and gives its product with `query`. That is a state-space scan. The delta rule first
 * takes from the value what the decayed row gives for `key`. */
typedef struct {
    int64_t size, rows;
    const float *key, *query, *values;
    float rate, decay;
    const float *decays; /* optional: one more for each column */
    bool is_delta_rule;
} Step;

typedef struct {
    void (*add)(float *y, const float *a, const float *b, int64_t count);
    void (*multiply)(float *y, const float *a, const float *b, int64_t count);
    void (*multiply_add)(float *sum, const float *a, const float *b, int64_t count);
    void (*affine)(float *y, const float *x, float factor, float bias, int64_t count);
    /* The sum of x * x * share. With a share of 1 / count it overflows only if a square does. */
    float (*squares)(const float *x, float share, int64_t count);
    void (*activate)(Activation activation, float *x, int64_t count);
    void (*advance)(const Step *step, const float *old, float *next, float *out);
} Loops;

const Loops *loops(void);

/* For 4, 8 or 16 lanes, up to solder_widest_lanes(). */
const Loops *loops_of_width(int lanes);

static inline float softplus(float x)
{
    return x > 20 ? x : log1pf(expf(x));
}

/* In double precision, for a few values. */
static inline float sum_of(const float *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return (float)sum;
}

static inline void soft_max(float *values, int64_t count)
{
    float peak = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        peak = values[i] > peak ? values[i] : peak;
    loops()->affine(values, values, 1, -peak, count);
    loops()->activate(ACTIVATION_EXP, values, count);
    loops()->affine(values, values, 1 / sum_of(values, count), 0, count);
}

#endif
