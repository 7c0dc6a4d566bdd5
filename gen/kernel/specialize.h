/* One call of a kernel on a GPU: its launches, their arguments, and the code that suits them. */
#ifndef GEN_KERNEL_SPECIALIZE_H
#define GEN_KERNEL_SPECIALIZE_H

#include "gen/kernel/schedule/tiling.h"

typedef struct {
    /* The match's ops, optional parts, types and sizes become constants in the code, and stages are
     * fused. Otherwise the launches are those of the kernel that `solder gen` writes. */
    bool specialized;
    GpuDevice device;

    /* Gives device memory that is aligned to 256, or NULL. */
    void *(*allocate)(void *context, size_t bytes);
    void *context;
} GpuOptions;

typedef struct {
    uint32_t groups[3], threads[3];
    size_t shared_bytes;
    char *arguments;
    LIST(solder_gpu_call *) calls; /* among them; the caller fills in `fault` and `command` */
    uint64_t key;                  /* launches of one kernel with equal keys have equal functions */

    /* What it runs: a matrix-vector kernel, a general product of some type, or else stages. */
    const Tiling *tiling;
    const TensorType *weights;
    StageCallList stages;
    bool is_specialized;
} GpuLaunch;

/* Each waits for the one before. */
typedef LIST(GpuLaunch) GpuLaunchList;

/* SOLDER_PORTABLE in the environment makes a device do without bulk copies. */
bool portable_path_is_asked_for(void);

/* The command's kernel, or NULL. */
const StagedKernel *find_kernel(const KernelList *kernels, const solder_command *command);

/* A provider's `accepts`, for these kernels on any GPU. */
bool gpu_accepts(const KernelList *kernels, const solder_call *call, const char **why);

/* The same for a host that has a fast product of its own. It declines large weights on which
 * Solder's would be slower, such as those that the matrix-vector schedule does not suit. */
bool gpu_accepts_if_fast(const KernelList *kernels, const solder_call *call, const char **why);

/* Returns NULL, or why the kernel cannot serve the call. It looks at no data. */
const char *gpu_launches(Arena *arena, const StagedKernel *kernel, const solder_call *call,
                         const GpuOptions *options, GpuLaunchList *launches);

/* It has yet to pass loop_verify(). */
LoopFunction *gpu_launch_function(Arena *arena, const GpuLaunch *launch);

#endif
