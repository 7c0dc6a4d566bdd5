/* Prints the loop IR as CUDA C++, in terms of <solder/generated/cuda_device.cuh>. */
#ifndef GEN_TARGET_CUDA_SYNTAX_H
#define GEN_TARGET_CUDA_SYNTAX_H

#include "gen/kernel/loop/print.h"

/* Defines `struct arguments_of_KERNEL`. */
void print_cuda_arguments(Writer *writer, const char *kernel, const LoopFunction *function);

/* Defines a __global__ function that takes that struct. */
void print_cuda_kernel(Writer *writer, const char *linkage, const char *name, const char *kernel,
                       const LoopFunction *function);

#endif
