/* Puts a composed kernel in order: its passes, what they keep, and where each node is defined. */
#ifndef GEN_KERNEL_SCHEDULE_H
#define GEN_KERNEL_SCHEDULE_H

#include "gen/kernel/ir.h"

void schedule_kernel(Arena *arena, KernelIr *ir);

#endif
