/* A schedule maps a kernel's axes to vectors and threads, and so turns it into the loop IR. */
#ifndef GEN_KERNEL_SCHEDULE_SCHEDULE_H
#define GEN_KERNEL_SCHEDULE_SCHEDULE_H

#include "gen/kernel/interface.h"
#include "gen/kernel/loop/ir.h"

#include <solder/generated/gpu_schedule.h>

/* For solder_cpu_run(), at any vector width. */
LoopFunction *schedule_for_cpu(Arena *arena, const KernelInterface *kernel);

/* For arguments that solder_gpu_lay_out() fills in. Given those of one call as `known`, the kernel
 * is specialized: it serves the calls that differ only in their addresses and real attributes. */
LoopFunction *schedule_for_gpu(Arena *arena, const KernelInterface *kernel,
                               solder_gpu_schedule schedule, const void *known);

/* Returns whether the function has passed loop_verify(), and reports it if not. */
bool verify_schedule(Diagnostics *diagnostics, const KernelInterface *kernel,
                     const LoopFunction *function);

#endif
