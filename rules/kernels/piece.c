#include "rules/kernels/piece.h"

#include <string.h>

/* The operand's elements for the piece from `done` on. `*count` of them lie side by side, or are
 * all one element if the operand's rows have just one. */
static const float *find_run(Piece piece, int64_t done, const solder_window *operand,
                             int64_t *count)
{
    const int64_t *shape = piece.shape, *ne = operand->ne;
    const int64_t column = (piece.first + done) % shape[0], row = (piece.first + done) / shape[0];
    const int64_t plane = row / shape[1];
    const float *start = window_at(operand, row % shape[1] % ne[1], plane % shape[2] % ne[2],
                                   plane / shape[2] % ne[3]);
    *count =
        solder_least(piece.count - done, ne[0] == 1 ? shape[0] - column : ne[0] - column % ne[0]);
    return start + column % ne[0];
}

void piece_apply(Piece piece, PieceOp op, const solder_window *operand)
{
    if (operand && op == PIECE_LOAD)
        piece.shape = operand->ne;
    for (int64_t done = 0, count; operand && done < piece.count; done += count) {
        const float *run = find_run(piece, done, operand, &count);
        float *values = piece.values + done;
        const bool adds = op == PIECE_ADD;
        if (op == PIECE_LOAD)
            memcpy(values, run, (size_t)count * sizeof *run);
        else if (operand->ne[0] > 1)
            (adds ? loops()->add : loops()->multiply)(values, values, run, count);
        else
            loops()->affine(values, values, adds ? 1 : *run, adds ? *run : 0, count);
    }
}

void piece_gate(Piece piece, const solder_window *gate, Activation activation, float *temporary)
{
    piece_apply((Piece){temporary, piece.shape, piece.first, piece.count}, PIECE_LOAD, gate);
    loops()->activate(activation, temporary, piece.count);
    loops()->multiply(piece.values, piece.values, temporary, piece.count);
}
