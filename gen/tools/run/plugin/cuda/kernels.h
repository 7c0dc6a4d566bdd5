/* The CUDA kernels of a run: the generated ones, which NVRTC compiles, and the library's own. */
#ifndef GEN_TOOLS_RUN_PLUGIN_CUDA_KERNELS_H
#define GEN_TOOLS_RUN_PLUGIN_CUDA_KERNELS_H

#include "gen/tools/run/plugin/loaded_rules.h"
#include "runtime/graph/provider.h"

/* As the driver's `open_kernels` and `finish_kernel`. */
const solder_provider *solder_open_cuda_kernels(const LoadedRules *loaded,
                                                const solder_provider *last, solder_error *error);
solder_status solder_finish_cuda_kernel(const ReadyKernel *kernel, solder_error *error);

#endif
