/* Compiles CUDA source for one GPU, once for each text. Any number of runs may share the cache. */
#ifndef GEN_TOOLS_COMPILE_PLUGIN_CUDA_NVRTC_H
#define GEN_TOOLS_COMPILE_PLUGIN_CUDA_NVRTC_H

#include "grammar/diagnostics.h"

/* `capability` is as 90 for 9.0. The source may include <solder/generated/cuda_device.cuh>. Returns
 * a cubin, or NULL after reporting why there is none. It does without a cache that it cannot use.
 */
const void *compile_cubin(Diagnostics *diagnostics, const char *source, int capability);

#endif
