/* Chooses how a generated kernel covers its elements. It calls no CUDA function. */
#ifndef SOLDER_DEVICE_CUDA_LAYOUT_H
#define SOLDER_DEVICE_CUDA_LAYOUT_H

#include <solder/cuda_layout.h>

enum { MOST_CUDA_ELEMENTS = INT32_MAX };

typedef struct {
    solder_cuda_grid grid; /* its sizes and chunks */
    solder_cuda_walk walk;
    uint32_t blocks[3], threads[3];
} Layout;

/* Also fills in the uses' arguments. One that is not linear gets its host's port as `winding`,
 * which the caller must move to the device. The work has from 1 to MOST_CUDA_ELEMENTS elements. */
Layout solder_cuda_lay_out(const solder_cuda_work *work);

#endif
