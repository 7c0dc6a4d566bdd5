/* One thread's slice of a row of weights, times its part of the input. */
#ifndef GEN_KERNEL_SCHEDULE_SLICE_H
#define GEN_KERNEL_SCHEDULE_SLICE_H

#include "gen/kernel/schedule/blocks.h"
#include "gen/kernel/schedule/tiling.h"

/* For weights in blocks, each group of the input becomes signed bytes and a scale. The bytes lie in
 * lines with gaps between them, so that threads do not read from the same banks. */
enum { QUANTIZED_GROUP = 32, QUANTIZED_LINE = 64, QUANTIZED_LINE_BYTES = 80 };

static inline LoopExpr shared_at(LoopFunction *f, int offset)
{
    return plus(loop_builtin(f, BUILTIN_SHARED), loop_integer(f, LOOP_I32, offset));
}

/* Returns false if rows of this type and length cannot be sliced. */
bool choose_slices(const TensorType *type, int columns, SliceShape *shape);

/* Puts four elements of the input, from `element` on, where slices will find them. A batch's rows
 * lie end to end. All threads of a subgroup must reach it, with adjacent elements. */
void share_input(const Tiling *tiling, LoopExpr element, LoopExpr inside, LoopExpr value);

typedef struct Slice Slice;

/* Loads the input of a slice, whose `number` is defined at the top of the function. */
Slice *slice_start(const Tiling *tiling, const MatrixTiling *matrix, LoopExpr number);

/* Gives a sum for each row of the batch. The weights' row starts `offset` bytes into `weights`,
 * which is aligned to 16. */
void slice_dot(Slice *slice, LoopExpr weights, LoopExpr offset, LoopExpr *sums);

#endif
