/* The loops of loops.h at one width. loops.c includes this once for each. */
#include "rules/kernels/loops.h"

#include <solder/vector_math.h>

#define LOOP(result, name) SOLDER_TARGET static result SOLDER_WIDE(name)

LOOP(void, add)(float *y, const float *a, const float *b, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        solder_store(y + i, solder_load(a + i) + solder_load(b + i));
    for (; i < count; i++)
        y[i] = a[i] + b[i];
}

LOOP(void, multiply)(float *y, const float *a, const float *b, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        solder_store(y + i, solder_load(a + i) * solder_load(b + i));
    for (; i < count; i++)
        y[i] = a[i] * b[i];
}

LOOP(void, multiply_add)(float *sum, const float *a, const float *b, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        solder_store(sum + i,
                     solder_fma(solder_load(a + i), solder_load(b + i), solder_load(sum + i)));
    for (; i < count; i++)
        sum[i] += a[i] * b[i];
}

LOOP(void, affine)(float *y, const float *x, float factor, float bias, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        solder_store(y + i, solder_load(x + i) * factor + bias);
    for (; i < count; i++)
        y[i] = x[i] * factor + bias;
}

LOOP(float, dot)(const float *a, const float *b, int64_t count)
{
    solder_vec sums = {0};
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        sums = solder_fma(solder_load(a + i), solder_load(b + i), sums);
    float sum = solder_sum_lanes(sums);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

SOLDER_INLINE solder_vec SOLDER_WIDE(activated)(Activation activation, solder_vec x)
{
    switch (activation) {
    case ACTIVATION_SILU:
        return x / (1.0F + solder_exp(-x));
    case ACTIVATION_SIGMOID:
        return 1.0F / (1.0F + solder_exp(-x));
    case ACTIVATION_GELU: /* (1 + tanh u) / 2 is the sigmoid of 2u */
        return x / (1.0F + solder_exp(-1.5957691216F * x * (1.0F + 0.044715F * x * x)));
    case ACTIVATION_RELU:
        return solder_above(x, solder_splat(0));
    case ACTIVATION_TANH:
        return solder_tanh(x);
    case ACTIVATION_EXP:
        return solder_exp(x);
    default:
        return x;
    }
}

LOOP(void, activate)(Activation activation, float *x, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        solder_store(x + i, SOLDER_WIDE(activated)(activation, solder_load(x + i)));
    if (i < count) {
        float rest[SOLDER_LANES] = {0};
        memcpy(rest, x + i, (size_t)(count - i) * sizeof *x);
        SOLDER_WIDE(activate)(activation, rest, SOLDER_LANES);
        memcpy(x + i, rest, (size_t)(count - i) * sizeof *x);
    }
}

/* A state comes from main memory. Rows that go together are read side by side, which the CPU's own
 * prefetcher follows poorly, so each step asks for as many bytes further on, in address order. */
SOLDER_INLINE void SOLDER_WIDE(fetch_step)(const float *first_row, int rows, int64_t column)
{
    fetch_ahead(first_row + column * rows, (size_t)rows * sizeof(solder_vec));
}

/* Rows go together, so that their sums overlap in time and share the loads of q and k. The new
 * row's product with q follows from the old one's, so each row is read from memory once. */
SOLDER_INLINE void SOLDER_WIDE(delta_rows)(const DeltaStep *step, float k_dot_q, int64_t first,
                                           int rows, const float *old, float *next, float *out)
{
    const int64_t size = step->size, whole = size - size % SOLDER_LANES;
    const float *q = step->q, *k = step->k, decay = step->decay;
    solder_vec by_k[4] = {{0}}, by_q[4] = {{0}};
    float delta[4];
    for (int64_t i = 0; i < whole; i += SOLDER_LANES) {
        SOLDER_WIDE(fetch_step)(old + first * size, rows, i);
#pragma GCC unroll 4
        for (int r = 0; r < rows; r++) {
            const solder_vec state = solder_load(old + (first + r) * size + i);
            by_k[r] = solder_fma(state, solder_load(k + i), by_k[r]);
            by_q[r] = solder_fma(state, solder_load(q + i), by_q[r]);
        }
    }
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++) {
        float recalled = solder_sum_lanes(by_k[r]), read = solder_sum_lanes(by_q[r]);
        for (int64_t i = whole; i < size; i++) {
            recalled += old[(first + r) * size + i] * k[i];
            read += old[(first + r) * size + i] * q[i];
        }
        delta[r] = (step->v[first + r] - decay * recalled) * step->beta;
        out[first + r] = decay * read + delta[r] * k_dot_q;
        for (int64_t i = whole; i < size; i++)
            next[(first + r) * size + i] = decay * old[(first + r) * size + i] + delta[r] * k[i];
    }
    for (int64_t i = 0; i < whole; i += SOLDER_LANES) {
        const solder_vec key = solder_load(k + i);
#pragma GCC unroll 4
        for (int r = 0; r < rows; r++) {
            const int64_t at = (first + r) * size + i;
            solder_store(next + at,
                         solder_fma(solder_load(old + at), solder_splat(decay), key * delta[r]));
        }
    }
}

LOOP(void, delta)(const DeltaStep *step, const float *old, float *next, float *out)
{
    const float k_dot_q = SOLDER_WIDE(dot)(step->k, step->q, step->size);
    int64_t row = 0;
    for (; row + 4 <= step->size; row += 4)
        SOLDER_WIDE(delta_rows)(step, k_dot_q, row, 4, old, next, out);
    for (; row < step->size; row++)
        SOLDER_WIDE(delta_rows)(step, k_dot_q, row, 1, old, next, out);
}

SOLDER_INLINE void SOLDER_WIDE(scan_rows)(const ScanStep *step, int64_t first, int rows,
                                          const float *old, float *next, float *out)
{
    const int64_t size = step->size, whole = size - size % SOLDER_LANES;
    const float *b = step->b, *c = step->c, decay = step->decay;
    solder_vec sums[4] = {{0}};
    float input[4];
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++)
        input[r] = step->x[first + r] * step->dt;
    for (int64_t i = 0; i < whole; i += SOLDER_LANES) {
        const solder_vec written = solder_load(b + i), read = solder_load(c + i);
        SOLDER_WIDE(fetch_step)(old + first * size, rows, i);
#pragma GCC unroll 4
        for (int r = 0; r < rows; r++) {
            const int64_t at = (first + r) * size + i;
            const solder_vec state =
                solder_fma(solder_load(old + at), solder_splat(decay), written * input[r]);
            solder_store(next + at, state);
            sums[r] = solder_fma(state, read, sums[r]);
        }
    }
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++) {
        float sum = solder_sum_lanes(sums[r]);
        for (int64_t i = whole, at = (first + r) * size + i; i < size; i++, at++) {
            next[at] = old[at] * decay + b[i] * input[r];
            sum += next[at] * c[i];
        }
        out[first + r] = sum;
    }
}

LOOP(void, scan)(const ScanStep *step, const float *old, float *next, float *out)
{
    int64_t row = 0;
    for (; row + 4 <= step->rows; row += 4)
        SOLDER_WIDE(scan_rows)(step, row, 4, old, next, out);
    for (; row < step->rows; row++)
        SOLDER_WIDE(scan_rows)(step, row, 1, old, next, out);
}

static const Loops *SOLDER_WIDE(all_loops)(void)
{
    static const Loops all = {
        SOLDER_WIDE(add), SOLDER_WIDE(multiply), SOLDER_WIDE(multiply_add), SOLDER_WIDE(affine),
        SOLDER_WIDE(dot), SOLDER_WIDE(activate), SOLDER_WIDE(delta),        SOLDER_WIDE(scan),
    };
    return &all;
}
