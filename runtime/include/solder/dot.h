/* On a CPU, a generated product takes its inner loop from the host, which knows every type of
 * weights. Compile PREFIX_kernels.c with -DSOLDER_FIND_DOT=NAME, where NAME is a solder_find_dot.
 * Without one, kernels with products decline every match. */
#ifndef SOLDER_DOT_H
#define SOLDER_DOT_H

#include <solder/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The two functions have the signatures of ggml's `from_float` and `vec_dot`. */
typedef struct solder_dot {
    /* Turns a row of the input into `input_bytes` bytes of the form that `multiply` takes. */
    void (*convert)(const float *from, void *to, int64_t columns);
    size_t input_bytes;
    /* Sets *sum to a row of weights times such a row. The strides are 0, and `rows` is 1. */
    void (*multiply)(int columns, float *sum, size_t sum_stride, const void *weights,
                     size_t weights_stride, const void *input, size_t input_stride, int rows);
} solder_dot;

/* Returns false if the host has no dot product for such weights. Any thread may call it, often. */
typedef bool solder_find_dot(const solder_dialect *dialect, solder_type weights, int64_t columns,
                             solder_dot *dot);

#ifdef SOLDER_FIND_DOT
solder_find_dot SOLDER_FIND_DOT;
#endif

#ifdef __cplusplus
}
#endif

#endif
