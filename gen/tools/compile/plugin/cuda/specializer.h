/* A provider that compiles a CUDA kernel for each match with NVRTC, and caches it. */
#ifndef GEN_TOOLS_COMPILE_PLUGIN_CUDA_SPECIALIZER_H
#define GEN_TOOLS_COMPILE_PLUGIN_CUDA_SPECIALIZER_H

#include "gen/kernel/staged.h"

#include <solder/provider.h>

/* For the commands of these kernels, on whichever device is current when one is prepared. Any
 * thread may use it. It lasts as long as the arena, and the kernels that it loads as long as the
 * process. */
solder_provider *solder_cuda_specializer(Arena *arena, const KernelList *kernels);

/* `prepare` only starts to compile a command's kernels, so that several are compiled at once. This
 * waits for those of one prepared state, and loads them; `enqueue` does so too. The device must be
 * the one that it was prepared for. */
solder_status solder_cuda_specializer_finish(const solder_provider *specializer, void *state,
                                             solder_error *error);

#endif
