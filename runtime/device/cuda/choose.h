/* Finds a command's provider. It calls no CUDA function. */
#ifndef SOLDER_DEVICE_CUDA_CHOOSE_H
#define SOLDER_DEVICE_CUDA_CHOOSE_H

#include "runtime/graph/provider.h"

#include <solder/cuda.h>

/* All of a host's kernels, in the order in which they are asked. It must not move once open. */
typedef struct {
    const solder_provider *own;
    solder_provider tables;
    solder_provider cublas, fallback; /* for unfused nodes only */
} HostKernels;

void solder_cuda_open_kernels(HostKernels *kernels, const solder_cuda_host *host);

/* As solder_provider_find(). */
const solder_provider *solder_cuda_choose(const HostKernels *kernels, const solder_call *call,
                                          const char **why);

#endif
