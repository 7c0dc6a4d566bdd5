/* The comparisons with ggml run the widest loops that the CPU has. These hold the portable ones to
 * those. */
#include "tests/support/test.h"

#define SOLDER_LANES 4
#include "rules/kernels/loops_wide.h"

enum { SIZE = 37, CELLS = SIZE * SIZE };

typedef struct {
    float state[CELLS], out[SIZE];
} Result;

static void wave(float *values, int count, float step)
{
    for (int i = 0; i < count; i++)
        values[i] = sinf(step * (float)i);
}

static Result run_all(const Loops *wide, Activation activation)
{
    Result result;
    float a[SIZE], b[SIZE], c[SIZE];
    wave(result.state, CELLS, 0.3F);
    wave(a, SIZE, 0.7F);
    wave(b, SIZE, 1.1F);
    wave(c, SIZE, 1.9F);
    wide->delta(&(DeltaStep){SIZE, a, b, c, 0.9F, 0.05F}, result.state, result.state, result.out);
    wide->multiply_add(c, result.out, a, SIZE);
    wide->scan(&(ScanStep){SIZE, SIZE, a, b, c, 0.4F, 0.8F}, result.state, result.state,
               result.out);
    wide->affine(result.out, result.out, 0.1F, wide->dot(a, b, SIZE), SIZE);
    wide->activate(activation, result.out, SIZE);
    wide->multiply(result.out, result.out, a, SIZE);
    wide->add(result.out, result.out, b, SIZE);
    return result;
}

TEST_EACH(the_portable_loops_agree_with_the_widest, ACTIVATION_EXP + 1)
{
    const Result portable = run_all(all_loops_x4(), (Activation)_i);
    const Result widest = run_all(loops(), (Activation)_i);
    for (int i = 0; i < CELLS; i++)
        ck_assert_float_eq_tol(portable.state[i], widest.state[i], 1e-4F);
    for (int i = 0; i < SIZE; i++)
        ck_assert_float_eq_tol(portable.out[i], widest.out[i], 1e-4F * (1 + fabsf(widest.out[i])));
}
