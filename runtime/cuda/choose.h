/* Finds a command's kernel. It calls no CUDA function. */
#ifndef SOLDER_CUDA_CHOOSE_H
#define SOLDER_CUDA_CHOOSE_H

#include <solder/cuda.h>

/* NULL if there is none. */
const solder_cuda_kernel *solder_cuda_choose(const solder_cuda_host *host,
                                             const solder_command *command);

#endif
