/* Runs the GPU schedules of a set of rules in the interpreter. */
#ifndef GEN_TOOLS_EXEC_INTERPRETER_KERNELS_H
#define GEN_TOOLS_EXEC_INTERPRETER_KERNELS_H

#include "gen/tools/exec/kernels.h"

/* Only the rules' generated kernels. */
AddKernels add_interpreted_kernels;

#endif
