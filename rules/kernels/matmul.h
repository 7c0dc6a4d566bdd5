/* Products of matrices with one input, through ggml's dot products. Results come a few rows at a
 * time, for a kernel to finish while they are still in the nearest cache. */
#ifndef RULES_KERNELS_MATMUL_H
#define RULES_KERNELS_MATMUL_H

#include "rules/kernels/piece.h"

enum { MOST_MATRICES = 2, MOST_PRODUCTS = 3 };

/* A column with this expert has a product of zero, and no bias. */
enum { SKIPPED_EXPERT = -1 };

/* Some rows of one column of a result. They start at a multiple of 32. */
typedef struct {
    Piece by_matrix[MOST_MATRICES];
    size_t product; /* its place in the Matmul */
    int64_t row;    /* the first */
    int64_t expert; /* 0 without `ids` */
} Dots;

/* One result. Each of its elements needs a row of one matrix, or of each of two. */
typedef struct Product {
    const solder_window *weights[MOST_MATRICES]; /* the second may be NULL */
    int64_t first_row[MOST_MATRICES];
    int64_t rows;
    void (*finish)(const struct Product *product, const Dots *dots);
    const void *context;
} Product;

typedef struct {
    const solder_window *x;   /* f32, or the type that the weights want */
    const solder_window *ids; /* each column's expert, or NULL */
    Product products[MOST_PRODUCTS];
    size_t count;
    bool whole_columns; /* one block does all the rows of a column, in order */
} Matmul;

/* As `split`, `temporary_bytes` and `run` of a solder_cpu_kernel. */
size_t matmul_blocks(const Matmul *matmul, size_t workers);
size_t matmul_room(const Matmul *matmul);
int matmul_compute(const Matmul *matmul, void *temporary, size_t block, size_t blocks);

#endif
