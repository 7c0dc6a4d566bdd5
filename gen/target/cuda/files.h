/* Kernels for <solder/cuda.h>, as text. */
#ifndef GEN_TARGET_CUDA_FILES_H
#define GEN_TARGET_CUDA_FILES_H

#include "gen/generate.h"
#include "gen/kernel/loop/ir.h"

/* Adds two files, each with a table of solder_cuda_kernel: PREFIX_kernels.cu, whose
 * PREFIX_cuda_kernels[] has a row for each `generate`, and PREFIX_ops.cu, whose PREFIX_cuda_ops[]
 * has one for each op with a formula. */
bool write_cuda_files(Diagnostics *diagnostics, const Generated *generated,
                      GeneratedFileList *files);

/* A whole program for NVRTC, which defines one kernel of this name, with C linkage. */
const char *specialized_cuda_source(Arena *arena, const char *name, const LoopFunction *function);

#endif
