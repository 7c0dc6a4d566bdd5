/* Products of f32, f16 and bf16 matrices, by cuBLAS. */
#ifndef SOLDER_DEVICE_CUDA_PRODUCT_H
#define SOLDER_DEVICE_CUDA_PRODUCT_H

#include <solder/cuda_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const solder_cuda_kernel solder_cuda_products[];

/* The format in which a mul_mat node multiplies: that of its weights, unless the node forbids
 * rounding the activations so far. Before ggml 1.0 it had no way to. */
static inline solder_format solder_cuda_product_format(const solder_command *command,
                                                       solder_format weights)
{
    enum { ANY = 0, PREC_F32 = 10, PREC_BF16 = 15, PREC_F16 = 20 }; /* ggml's ranks, best first */
    const uint32_t since = SOLDER_RELEASE(1, 0, 0);
    const double of_sum = solder_cuda_node_param(command, 0, false, since, ANY);
    const double of_x = solder_cuda_node_param(command, 3, false, since, ANY);
    const double rounded = weights == SOLDER_F16 ? PREC_F16 : PREC_BF16;
    return of_sum == PREC_F32 || (of_x != ANY && of_x < rounded) ? SOLDER_F32 : weights;
}

/* Copies elements in order between two arrays of floats, of any formats and strides. */
solder_status solder_cuda_convert(const solder_cuda_launch *launch, const solder_array *from,
                                  const solder_array *to);

#ifdef __cplusplus
}
#endif

#endif
