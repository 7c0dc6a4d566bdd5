/* Compiles the CUDA kernels that a set of rules can run with. */
#ifndef GEN_TOOLS_EXEC_CUDA_KERNELS_H
#define GEN_TOOLS_EXEC_CUDA_KERNELS_H

#include "gen/tools/compile/compile.h"
#include "gen/tools/exec/kernels.h"

/* $NVCC, for modules from .cu files for the GPU at hand. */
extern const Compiler CUDA_COMPILER;

/* The user's `solder_cuda_kernels`, then the rules' generated kernels, the library's hand-written
 * ones, and the single ops'. The plug-in must be loaded, since they call it. */
AddKernels add_cuda_kernels;

#endif
