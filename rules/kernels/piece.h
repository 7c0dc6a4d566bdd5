/* The element-wise steps that rules put around their main op, applied in place to a few values. */
#ifndef RULES_KERNELS_PIECE_H
#define RULES_KERNELS_PIECE_H

#include "rules/kernels/loops.h"
#include "rules/kernels/window.h"

enum { ENCODED_BLOCK = 32 }; /* elements of q8_1, which are stored together */

/* The elements `first` to `first + count` of a tensor of some shape, counted in order. */
typedef struct {
    float *values;
    const int64_t *shape;
    int64_t first, count;
} Piece;

/* An operand is f32 with contiguous rows, and repeats to fill the piece's shape. NULL does nothing.
 */
void piece_add(Piece piece, const solder_window *operand);
void piece_multiply(Piece piece, const solder_window *operand);

/* Copies the piece's elements from a window that has as many, in whatever shape. */
void piece_load(Piece piece, const solder_window *window);

/* Copies them to such a window, which is contiguous and of any type. NULL does nothing. */
void piece_store(Piece piece, const solder_window *window);

/* `op` is one of the op table's activations, or else does nothing. */
void piece_activate(Piece piece, solder_op op);

/* Multiplies by the activation of the same elements of `gate`. */
void piece_gate(Piece piece, const solder_window *gate, solder_op op);

/* Makes the piece, which is one row, the RMS norm of `x` times `scale`. */
void piece_normalize(Piece piece, const float *x, float eps, const solder_window *scale);

float softplus(float x);
float sigmoid(float x);

#endif
