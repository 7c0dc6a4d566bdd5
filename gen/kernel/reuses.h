/* Which inputs' places an out may take, beyond those that the rule names. */
#ifndef GEN_KERNEL_REUSES_H
#define GEN_KERNEL_REUSES_H

#include "gen/kernel/placement.h"

/* Adds them to the `reuses` of the stage's outs. The stage needs no change for them. */
void infer_reuses(Arena *arena, const ComposedKernel *kernel, const PlacedKernel *stage);

#endif
