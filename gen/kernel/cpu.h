/* Kernels as C, for <solder/tile.h>. */
#ifndef GEN_KERNEL_CPU_H
#define GEN_KERNEL_CPU_H

#include "gen/kernel/ir.h"
#include "gen/match/ir/ir.h"
#include "gen/text/writer.h"

typedef struct {
    const KernelIr *ir;
    const IrFunction *compute; /* compiled at each vector width */
    size_t tiles, rows;        /* its buffers of either size */
} CpuKernel;
typedef LIST(CpuKernel) CpuKernelList;

/* `ir` must be scheduled. */
CpuKernel lower_cpu_kernel(Arena *arena, const KernelIr *ir, const char *prefix);

/* All of PREFIX_kernels.c. Each function must have passed ir_check_dominance(). Returns where
 * each kernel's computation is, or NULL if there are no kernels. */
const Stretch *emit_cpu_kernels(Writer *writer, const OpTable *table, const CpuKernelList *kernels,
                                const char *prefix);

#endif
