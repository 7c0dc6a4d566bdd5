/* The comparisons with ggml run the widest loops that the CPU has. These hold those of every width
 * that it has to plain arithmetic, at each length of a tail. */
#include "rules/kernels/loops.h"
#include "tests/support/test.h"

#include <math.h>
#include <solder/width.h>

enum { MOST = 70, CELLS = MOST * MOST };

typedef struct {
    int size;
    float a[MOST], b[MOST], c[MOST], old[CELLS];
} Inputs;

/* What a loop must not write stays 0. */
typedef struct {
    float out[MOST + 16], next[CELLS + 16];
} Results;

static void wave(float *values, int count, float step)
{
    for (int i = 0; i < count; i++)
        values[i] = 2 * sinf(step * (float)(i + 1));
}

static void assert_near(const float *got, const float *expected, size_t count, int lanes, int size)
{
    size_t i = 0;
    while (i < count && fabsf(got[i] - expected[i]) <= 1e-4F * (1 + fabsf(expected[i])))
        i++;
    ck_assert_msg(i == count, "%d lanes, size %d: element %zu is %g, not %g", lanes, size, i,
                  (double)got[i], (double)expected[i]);
}

typedef void Trial(const Loops *wide, const Inputs *in, int variant, Results *got, Results *plain);

static void try_each_width(Trial *trial, int variant)
{
    static Inputs in;
    wave(in.a, MOST, 0.7F);
    wave(in.b, MOST, 1.1F);
    wave(in.c, MOST, 1.9F);
    wave(in.old, CELLS, 0.3F);
    for (int lanes = 4; lanes <= solder_widest_lanes(); lanes *= 2)
        for (in.size = 1; in.size <= MOST; in.size++) {
            Results got = {0}, plain = {0};
            trial(loops_of_width(lanes), &in, variant, &got, &plain);
            assert_near(got.out, plain.out, COUNT_OF(got.out), lanes, in.size);
            assert_near(got.next, plain.next, COUNT_OF(got.next), lanes, in.size);
        }
}

TEST(each_width_has_loops_of_its_own_and_kernels_take_the_widest)
{
    for (int lanes = 8; lanes <= solder_widest_lanes(); lanes *= 2)
        ck_assert(loops_of_width(lanes)->add != loops_of_width(lanes / 2)->add);
    ck_assert_ptr_eq(loops(), loops_of_width(solder_widest_lanes()));
}

static void arithmetic(const Loops *wide, const Inputs *in, int variant, Results *got,
                       Results *plain)
{
    (void)variant;
    wide->add(got->out, in->a, in->b, in->size);
    wide->multiply(got->out, got->out, in->c, in->size);
    wide->multiply_add(got->out, in->a, in->c, in->size);
    wide->affine(got->out, got->out, 0.5F, 3, in->size);
    got->next[0] = wide->squares(in->a, 0.25F, in->size);
    for (int i = 0; i < in->size; i++) {
        plain->out[i] = ((in->a[i] + in->b[i]) * in->c[i] + in->a[i] * in->c[i]) * 0.5F + 3;
        plain->next[0] += in->a[i] * in->a[i] / 4;
    }
}

TEST(arithmetic_is_right_at_each_width)
{
    try_each_width(arithmetic, 0);
}

static void activation(const Loops *wide, const Inputs *in, int variant, Results *got,
                       Results *plain)
{
    for (int i = 0; i < in->size; i++) {
        const float x = got->out[i] = in->a[i];
        const float values[] = {
            [ACTIVATION_SILU] = x / (1 + expf(-x)),
            [ACTIVATION_SIGMOID] = 1 / (1 + expf(-x)),
            [ACTIVATION_EXP] = expf(x),
        };
        plain->out[i] = values[variant];
    }
    wide->activate((Activation)variant, got->out, in->size);
}

TEST_EACH(an_activation_is_right_at_each_width, ACTIVATION_EXP + 1)
{
    try_each_width(activation, _i);
}

enum { DELTA_RULE = 1, BY_COLUMN = 2 };

static void advance(const Loops *wide, const Inputs *in, int variant, Results *got, Results *plain)
{
    const Step step = {.size = in->size,
                       .rows = MOST + 1 - in->size,
                       .key = in->a,
                       .query = in->b,
                       .values = in->c,
                       .rate = 0.05F,
                       .decay = 0.9F,
                       .decays = variant & BY_COLUMN ? in->c : NULL,
                       .is_delta_rule = variant & DELTA_RULE};
    wide->advance(&step, in->old, got->next, got->out);
    for (int64_t row = 0; row < step.rows; row++) {
        float *next = plain->next + row * step.size, value = step.values[row];
        for (int i = 0; i < step.size; i++) {
            next[i] =
                in->old[row * step.size + i] * step.decay * (step.decays ? step.decays[i] : 1);
            value -= step.is_delta_rule ? next[i] * step.key[i] : 0;
        }
        for (int i = 0; i < step.size; i++) {
            next[i] += step.key[i] * value * step.rate;
            plain->out[row] += next[i] * step.query[i];
        }
    }
}

TEST_EACH(the_scan_and_the_delta_rule_are_right_at_each_width, (DELTA_RULE | BY_COLUMN) + 1)
{
    try_each_width(advance, _i);
}
