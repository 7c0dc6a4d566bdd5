/* Writes blocks of a quantized type, as the op table says to encode them. */
#ifndef GEN_KERNEL_SCHEDULE_ENCODE_H
#define GEN_KERNEL_SCHEDULE_ENCODE_H

#include "gen/kernel/loop/build.h"
#include "gen/table/encoding.h"

/* On a CPU, from a buffer of the block's floats, which it spoils. */
void encode_buffer(const TensorType *type, LoopExpr block, LoopExpr floats);

/* On a GPU, where adjacent threads hold a block between them. `value` has this thread's elements,
 * from number `first` on. The whole subgroup must reach it; only where `stores` holds is anything
 * written. */
void encode_across_threads(const TensorType *type, LoopExpr block, LoopExpr first, LoopExpr value,
                           LoopExpr stores);

#endif
