/* Pieces of real models that the library's generated kernels cover. */
#ifndef TESTS_BENCH_KERNELS_CASES_H
#define TESTS_BENCH_KERNELS_CASES_H

#include <ggml.h>

typedef struct {
    struct ggml_context *leaves, *nodes;
    int64_t rows;  /* of 4,096 elements, however a case shapes them */
    int64_t width; /* the case's */
} Sketch;

typedef struct {
    const char *name;
    struct ggml_tensor *(*build)(const Sketch *sketch); /* returns the last output */
    int64_t width;                                      /* of its short rows, if it has any */
} Case;

/* It ends with a NULL name. */
extern const Case cases[];

#endif
