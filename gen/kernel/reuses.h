/* Which inputs' places an out may take. */
#ifndef GEN_KERNEL_REUSES_H
#define GEN_KERNEL_REUSES_H

#include "gen/kernel/placement.h"

/* Adds them to the `reuses` of the stage's outs, and takes out any that the rule names but that is
 * not safe for every match. The stage needs no change for them. */
void infer_reuses(Arena *arena, const ComposedKernel *kernel, const PlacedKernel *stage);

#endif
