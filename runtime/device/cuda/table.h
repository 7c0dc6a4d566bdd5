/* Tables of solder_cuda_kernel as providers. It calls no CUDA function. */
#ifndef SOLDER_DEVICE_CUDA_TABLE_H
#define SOLDER_DEVICE_CUDA_TABLE_H

#include <solder/cuda.h>

/* Makes `provider` serve one row, whatever its name, for every command that the row accepts. */
void solder_provide_cuda_row(solder_provider *provider, const solder_cuda_kernel *row);

#endif
