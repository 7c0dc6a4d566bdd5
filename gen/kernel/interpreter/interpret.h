/* Runs a kernel's GPU schedule in host memory, and checks every access that it makes. */
#ifndef GEN_KERNEL_INTERPRETER_INTERPRET_H
#define GEN_KERNEL_INTERPRETER_INTERPRET_H

#include "gen/kernel/specialize.h"

/* Returns NULL, or the first fault: a race, a read of what holds nothing yet, an access outside
 * the call's tensors or before the wait for producers, an integer that overflows, or a barrier that
 * some threads miss. If there is none but an index was out of range, it returns BAD_INDEX. */
const char *interpret_call(Arena *arena, const GpuCall *prepared, const solder_call *call);

extern const char BAD_INDEX[];

#endif
