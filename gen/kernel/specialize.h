/* One call of a kernel on a GPU: its arguments, its threads, and the code that suits them. */
#ifndef GEN_KERNEL_SPECIALIZE_H
#define GEN_KERNEL_SPECIALIZE_H

#include "gen/kernel/schedule/schedule.h"

#include <solder/generated/gpu_launch.h>

typedef struct {
    const KernelInterface *kernel;
    solder_gpu_launch launch;
    void *arguments;
    LoopFunction *function; /* NULL if there are no elements */
} GpuCall;

/* The command's kernel, or NULL. */
const KernelInterface *find_kernel(const KernelList *kernels, const solder_command *command);

/* A provider's `accepts`, for these kernels on any GPU. */
bool gpu_accepts(const KernelList *kernels, const solder_call *call, const char **why);

/* With `specialized`, the match's ops, optional parts, types and sizes are constants in the code.
 * Without, the code is the general variant that `solder gen` writes for such a call. Returns NULL,
 * or why the kernel cannot serve the call. It looks at no data. */
const char *gpu_call_prepare(Arena *arena, const KernelInterface *kernel, const solder_call *call,
                             bool specialized, GpuCall *prepared);

#endif
