/* Vector functions keep the accuracy that their header states, at each width. */
#include "tests/gen/kernel/lanes.h"

#include "tests/gen/kernel/reference.h"
#include "tests/support/test.h"

#include <float.h>
#include <solder/width.h>

#define SOLDER_LANES 4
#include "tests/gen/kernel/vector_calls.h"
#undef SOLDER_LANES
#if SOLDER_X86
#define SOLDER_LANES 8
#include "tests/gen/kernel/vector_calls.h"
#undef SOLDER_LANES
#define SOLDER_LANES 16
#include "tests/gen/kernel/vector_calls.h"
#undef SOLDER_LANES
#endif

static double at_most_one(double x)
{
    return fmin(x, 1);
}

static double at_least_one(double x)
{
    return fmax(x, 1);
}

static double as_f16(double x)
{
    return decode_half(encode_half(x, 10), 10);
}

static double as_bf16(double x)
{
    return decode_half(encode_half(x, 7), 7);
}

/* In the order of vector_calls.h. */
static const struct {
    double (*truth)(double);
    double relative, absolute;
} functions[] = {{exp, 5e-7, 2e-38},
                 {exp2, 5e-7, 2e-38},
                 {expm1, 5e-7, 0},
                 {log, 5e-7, 0},
                 {log2, 5e-7, 0},
                 {tanh, 5e-7, 0},
                 {erf, 5e-7, FLT_TRUE_MIN},
                 {sin, 0, 5e-7},
                 {cos, 0, 5e-7},
                 {sqrt, 1e-7, 0},
                 {floor, 0, 0},
                 {ceil, 0, 0},
                 {round, 0, 0},
                 {trunc, 0, 0},
                 {at_most_one, 0, 0},
                 {at_least_one, 0, 0},
                 {as_f16, 0, 0},
                 {as_bf16, 0, 0}};

static void check(size_t function, const float *x)
{
    float y[16];
    for (lanes_limit = 4; lanes_limit <= 16 && solder_widest_lanes() == lanes_limit;
         lanes_limit *= 2) {
        SOLDER_WIDEST(apply)(function, x, y);
        for (int i = 0; i < 16; i++) {
            const double truth = functions[function].truth(x[i]);
            const double allowed =
                functions[function].relative * fabs(truth) + functions[function].absolute;
            const bool close = isfinite(truth) && fabs(y[i] - truth) <= allowed;
            if (!close && y[i] != (float)truth && !(isnan(truth) && isnan(y[i])))
                ck_abort_msg("%d lanes: %a gives %a, not %a", lanes_limit, x[i], y[i], truth);
        }
    }
}

TEST_EACH(a_function_is_accurate_across_all_floats, COUNT_OF(functions))
{
    float x[16];
    size_t count = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 0x12345) {
        memcpy(&x[count++ % 16], &(uint32_t){(uint32_t)bits}, sizeof *x);
        if (count % 16 == 0)
            check((size_t)_i, x);
    }
}
END_TEST

TEST_EACH(a_function_is_right_at_infinities_limits_and_ties, COUNT_OF(functions))
{
    static const float edges[] = {INFINITY,
                                  NAN,
                                  0,
                                  1,
                                  0.5F,
                                  2.5F,
                                  0x1.fffffep-2F,
                                  0x1.fffffep22F,
                                  FLT_MAX,
                                  FLT_MIN,
                                  FLT_TRUE_MIN,
                                  88.72F,
                                  88.73F,
                                  87.3F,
                                  127.9F,
                                  128,
                                  65504,
                                  65519,
                                  65520,
                                  0x1p-25F,
                                  0x1.8p-24F,
                                  0x1.002p0F,
                                  0x1.006p0F,
                                  0x1.01p0F,
                                  0x1.03p0F,
                                  8192,
                                  0.75F};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        float x[16];
        for (int lane = 0; lane < 16; lane++)
            x[lane] = lane % 2 ? -edges[i] : edges[i];
        check((size_t)_i, x);
    }
}
END_TEST
