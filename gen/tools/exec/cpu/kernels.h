/* Compiles the CPU kernels that a set of rules can run with. */
#ifndef GEN_TOOLS_EXEC_CPU_KERNELS_H
#define GEN_TOOLS_EXEC_CPU_KERNELS_H

#include "gen/tools/exec/kernels.h"

/* The user's `solder_kernels`, then the rules' generated kernels, then the library's. */
AddKernels add_cpu_kernels;

#endif
