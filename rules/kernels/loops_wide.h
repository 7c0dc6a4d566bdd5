/* The loops of loops.h at one width. loops.c includes this once for each. */
#include "rules/kernels/loops.h"

#include <solder/vector_math.h>

#define LOOP(result, name) SOLDER_TARGET static result SOLDER_WIDE(name)

/* Sets each y[i] below `count`: by whole vectors, and then one by one. */
#define SET_EACH(vector, scalar)                         \
    int64_t i = 0;                                       \
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES) \
        solder_store(y + i, vector);                     \
    for (; i < count; i++)                               \
    y[i] = (scalar)

LOOP(void, add)(float *y, const float *a, const float *b, int64_t count)
{
    SET_EACH(solder_load(a + i) + solder_load(b + i), a[i] + b[i]);
}

LOOP(void, multiply)(float *y, const float *a, const float *b, int64_t count)
{
    SET_EACH(solder_load(a + i) * solder_load(b + i), a[i] * b[i]);
}

LOOP(void, multiply_add)(float *y, const float *a, const float *b, int64_t count)
{
    SET_EACH(solder_fma(solder_load(a + i), solder_load(b + i), solder_load(y + i)),
             y[i] + a[i] * b[i]);
}

LOOP(void, affine)(float *y, const float *x, float factor, float bias, int64_t count)
{
    SET_EACH(solder_load(x + i) * factor + bias, x[i] * factor + bias);
}

LOOP(float, squares)(const float *x, float share, int64_t count)
{
    solder_vec sums = {0};
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES)
        sums = solder_fma(solder_load(x + i) * solder_load(x + i), solder_splat(share), sums);
    float sum = solder_sum_lanes(sums);
    for (; i < count; i++)
        sum += x[i] * x[i] * share;
    return sum;
}

LOOP(void, activate)(Activation activation, float *x, int64_t count)
{
    int64_t i = 0;
    for (; i + SOLDER_LANES <= count; i += SOLDER_LANES) {
        const solder_vec value = solder_load(x + i);
        const solder_vec above = activation == ACTIVATION_SILU ? value : solder_splat(1);
        solder_store(x + i, activation == ACTIVATION_EXP ? solder_exp(value)
                                                         : above / (1.0F + solder_exp(-value)));
    }
    if (i < count) {
        float rest[SOLDER_LANES] = {0};
        memcpy(rest, x + i, (size_t)(count - i) * sizeof *x);
        SOLDER_WIDE(activate)(activation, rest, SOLDER_LANES);
        memcpy(x + i, rest, (size_t)(count - i) * sizeof *x);
    }
}

/* A state comes from main memory. Rows that go together are read side by side, which the CPU's own
 * prefetcher follows poorly, so each step asks for as many bytes a page on, in address order. */
SOLDER_INLINE void SOLDER_WIDE(fetch_step)(const float *first_row, int rows, int64_t column)
{
    enum { PAGE = 4096, CACHE_LINE = 64 };
#pragma GCC unroll 4
    for (size_t i = 0; i < (size_t)rows * sizeof(solder_vec); i += CACHE_LINE)
        __builtin_prefetch((const char *)(first_row + column * rows) + PAGE + i);
}

/* Rows go together, so that their sums overlap in time and share loads. `recalls` is
 * `is_delta_rule`, as a constant. */
SOLDER_INLINE void SOLDER_WIDE(advance_rows)(const Step *step, bool recalls, int64_t first,
                                             int rows, const float *old, float *next, float *out)
{
    const int64_t size = step->size, whole = size - size % SOLDER_LANES;
    const float *key = step->key, *query = step->query, decay = step->decay;
    solder_vec by_key[4] = {{0}}, by_query[4] = {{0}};
    float gains[4];
    old += first * size;
    next += first * size;
    for (int64_t i = 0; recalls && i < whole; i += SOLDER_LANES) {
        SOLDER_WIDE(fetch_step)(old, rows, i);
#pragma GCC unroll 4
        for (int r = 0; r < rows; r++)
            by_key[r] =
                solder_fma(solder_load(old + r * size + i), solder_load(key + i), by_key[r]);
    }
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++) {
        float recalled = recalls ? solder_sum_lanes(by_key[r]) : 0;
        for (int64_t i = whole; recalls && i < size; i++)
            recalled += old[r * size + i] * key[i];
        gains[r] = (step->values[first + r] - decay * recalled) * step->rate;
    }
    for (int64_t i = 0; i < whole; i += SOLDER_LANES) {
        const solder_vec written = solder_load(key + i), read = solder_load(query + i);
        if (!recalls)
            SOLDER_WIDE(fetch_step)(old, rows, i);
#pragma GCC unroll 4
        for (int r = 0; r < rows; r++) {
            const solder_vec state = solder_fma(solder_load(old + r * size + i),
                                                solder_splat(decay), written * gains[r]);
            solder_store(next + r * size + i, state);
            by_query[r] = solder_fma(state, read, by_query[r]);
        }
    }
#pragma GCC unroll 4
    for (int r = 0; r < rows; r++) {
        float sum = solder_sum_lanes(by_query[r]);
        for (int64_t i = whole, at = r * size + i; i < size; i++, at++) {
            next[at] = old[at] * decay + key[i] * gains[r];
            sum += next[at] * query[i];
        }
        out[first + r] = sum;
    }
}

LOOP(void, advance)(const Step *step, const float *old, float *next, float *out)
{
    const int64_t size = step->size;
    for (int64_t row = 0; step->decays && row < step->rows; row++)
        SOLDER_WIDE(multiply)(next + row * size, old + row * size, step->decays, size);
    old = step->decays ? next : old;
    int64_t row = 0;
    for (; !step->is_delta_rule && row + 4 <= step->rows; row += 4)
        SOLDER_WIDE(advance_rows)(step, false, row, 4, old, next, out);
    for (; row + 4 <= step->rows; row += 4)
        SOLDER_WIDE(advance_rows)(step, true, row, 4, old, next, out);
    for (; row < step->rows; row++)
        SOLDER_WIDE(advance_rows)(step, step->is_delta_rule, row, 1, old, next, out);
}

static const Loops SOLDER_WIDE(all_loops)[] = {
    {SOLDER_WIDE(add), SOLDER_WIDE(multiply), SOLDER_WIDE(multiply_add), SOLDER_WIDE(affine),
     SOLDER_WIDE(squares), SOLDER_WIDE(activate), SOLDER_WIDE(advance)}};
