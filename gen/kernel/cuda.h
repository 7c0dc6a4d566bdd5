/* Kernels as CUDA C++, for <solder/cuda_walk.cuh>. */
#ifndef GEN_KERNEL_CUDA_H
#define GEN_KERNEL_CUDA_H

#include "gen/kernel/frame.h"
#include "gen/kernel/single.h"

/* A member of the struct that the launcher hands to the kernel. */
typedef struct {
    const char *type, *name;
    int count; /* above 0 for an array */
} CudaArgument;

typedef struct {
    const KernelIr *ir;
    const SingleOp *single; /* NULL for a rule's kernel */
    LIST(CudaArgument) arguments;
    const IrFunction *launch;  /* on the host */
    const IrFunction *compute; /* on the device: a template over its walk */

    /* What `compute` calls its arguments; NULL where there is none. */
    const char **values;         /* by node */
    const char **ports, **picks; /* by port */
} CudaKernel;
typedef LIST(CudaKernel) CudaKernelList;

/* `ir` must be scheduled. Lower the launcher first, since it names the arguments. */
CudaKernel lower_cuda_launcher(Arena *arena, const KernelIr *ir, const SingleOp *single,
                               const char *prefix);
void lower_cuda_computation(Arena *arena, CudaKernel *kernel, const char *prefix);

/* All of PREFIX_kernels.cu, and of PREFIX_ops.cu. Each function must have passed
 * ir_check_dominance(). */
void emit_cuda_kernels(Writer *writer, const OpTable *table, const CudaKernelList *kernels,
                       const char *prefix);
void emit_cuda_ops(Writer *writer, const OpTable *table, const CudaKernelList *kernels,
                   const char *prefix);

#endif
