/* Compiles the CUDA kernels that a set of rules can run with. */
#ifndef GEN_TOOLS_EXEC_CUDA_H
#define GEN_TOOLS_EXEC_CUDA_H

#include "gen/generate.h"

#include <solder/cuda.h>

typedef LIST(const solder_cuda_kernel *) CudaTables; /* ends in NULL, as solder_cuda_host asks */

/* The user's, if `user_file` is not NULL; then the rules' and the single ops'. The module for CUDA
 * must be loaded. Returns false after reporting a fault. */
bool compile_cuda_tables(Diagnostics *diagnostics, const Generated *rules, const char *user_file,
                         CudaTables *tables);

/* Whether any row has that name. */
bool cuda_tables_name(const CudaTables *tables, const char *kernel);

#endif
