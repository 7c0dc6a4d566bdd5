/* The element-wise steps that rules put around their main op, applied in place to a few values. */
#ifndef RULES_KERNELS_PIECE_H
#define RULES_KERNELS_PIECE_H

#include "rules/kernels/loops.h"
#include "rules/kernels/window.h"

/* The elements `first` to `first + count` of a tensor of some shape, counted in order. */
typedef struct {
    float *values;
    const int64_t *shape;
    int64_t first, count;
} Piece;

typedef enum { PIECE_LOAD, PIECE_ADD, PIECE_MULTIPLY } PieceOp;

/* An operand is f32 with contiguous rows, and NULL does nothing. One that is loaded has as many
 * elements as the tensor, in whatever shape; any other repeats to fill the tensor's. */
void piece_apply(Piece piece, PieceOp op, const solder_window *operand);

/* Multiplies by the activation of the same elements of `gate`, which it puts in `temporary`. */
void piece_gate(Piece piece, const solder_window *gate, Activation activation, float *temporary);

#endif
