/* Products of f32, f16 and bf16 matrices, by cuBLAS. */
#ifndef SOLDER_CUDA_PRODUCT_H
#define SOLDER_CUDA_PRODUCT_H

#include <solder/cuda_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const solder_cuda_kernel solder_cuda_products[];

/* Copies elements in order between two arrays of floats, of any formats and strides. */
solder_status solder_cuda_convert(const solder_cuda_launch *launch, const solder_array *from,
                                  const solder_array *to);

#ifdef __cplusplus
}
#endif

#endif
