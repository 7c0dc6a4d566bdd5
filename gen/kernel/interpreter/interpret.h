/* Runs a kernel's GPU schedule in host memory, and checks every access that it makes. */
#ifndef GEN_KERNEL_INTERPRETER_INTERPRET_H
#define GEN_KERNEL_INTERPRETER_INTERPRET_H

#include "gen/kernel/specialize.h"

/* Changes a function before it runs, as a test of the interpreter does. */
typedef void (*Tamper)(LoopFunction *function);

/* It takes no `allocate` from the options. `tamper` may be NULL. Returns NULL, or the first fault:
 * a race, a read of what holds nothing yet, an access outside the call's tensors or before the wait
 * for producers, an integer that overflows, or a barrier that some threads miss. If there is none
 * but an index was out of range, it returns BAD_INDEX. */
const char *interpret_call(Arena *arena, const StagedKernel *kernel, const solder_call *call,
                           GpuOptions options, Tamper tamper);

extern const char BAD_INDEX[];

#endif
