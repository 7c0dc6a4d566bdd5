/* Runs plans on an NVIDIA GPU, as CUDA graphs. Link libsolder-cuda.a, -lcublas and -lcudart.
 *
 * This header needs no CUDA toolkit. All calls use the calling thread's current device. */
#ifndef SOLDER_CUDA_H
#define SOLDER_CUDA_H

#include <solder/planner.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st; /* a cudaStream_t points to one */

/* A plan with its launches recorded. Valid while the plan is, and for one thread at a time. */
typedef struct solder_cuda_program solder_cuda_program;

/* One command, ready to launch. The library fills it in, and may add fields at the end. */
typedef struct solder_cuda_launch {
    size_t size;
    const solder_call *call;    /* its windows hold device addresses */
    struct CUstream_st *stream; /* usually being captured, so nothing may wait for it */
    solder_error *error;        /* never NULL; the library puts the command's name in front */
    solder_cuda_program *program;
} solder_cuda_launch;

/* A row of a kernel table, which ends in a NULL name. */
typedef struct solder_cuda_kernel {
    const char *name; /* a kernel's or an op's */
    /* Puts the command's work on the stream. The library checks cudaGetLastError() afterwards. */
    solder_status (*launch)(const solder_cuda_launch *launch);
    /* Whether it can run this command, or the next row of the name must. NULL means always. */
    bool (*accepts)(const solder_command *command);
} solder_cuda_kernel;

typedef enum solder_cuda_order {
    SOLDER_CUDA_EARLY, /* the plan's deps, with programmatic launch where the device has it */
    SOLDER_CUDA_DEPS,  /* the plan's deps */
    SOLDER_CUDA_CHAIN, /* each command after the one before */
    SOLDER_CUDA_STEPS  /* no graph: each command is waited for, so any fault names its command */
} solder_cuda_order;

/* What a host brings to a plan. Zero it, set `size`, and fill in what applies. */
typedef struct solder_cuda_host {
    size_t size; /* sizeof(solder_cuda_host) */
    /* Tables, ending in NULL, that must outlast the program. The first row that has a command's
     * kernel name and accepts it wins. Next come cuBLAS, for f32, f16 and bf16 products, and
     * then `fallback`, which is optional and is for unfused nodes only. */
    const solder_cuda_kernel *const *tables;
    const solder_cuda_kernel *fallback;
    /* The device address of a storage that is not in the arena: a leaf, or any storage if the plan
     * is placed or has no memory assigned. `tensor` is never a view. NULL refuses the plan. */
    void *(*locate)(void *context, solder_id tensor);
    void *context; /* for `locate` and `stepped`, and in every solder_call */
    /* solder_plan_arena_bytes() bytes on the device; or NULL, and the program allocates its own. */
    void *arena;
    solder_cuda_order order;
    /* Optional, with SOLDER_CUDA_STEPS: called after each command. A failure ends the run. */
    solder_status (*stepped)(const solder_call *call, size_t command, solder_error *error);
    /* Optional: a chain that is asked before `tables`, about unfused nodes too. Its `prepare` runs
     * once the device is open and before any capture. The `launch` that its `enqueue` gets is a
     * solder_cuda_launch. */
    const solder_provider *provider;
} solder_cuda_host;

/* Makes `provider`, whose `size` and `next` the caller sets, serve tables that end in NULL. */
void solder_provide_cuda_tables(solder_provider *provider, const solder_cuda_kernel *const *tables);

/* Says what is missing, if a driver or a device is. */
solder_status solder_cuda_probe(solder_error *error);

/* solder_planner_plan(), with the host's kernels in place of the options' provider, so a match
 * fires only if they accept it. It needs no device. */
solder_status solder_cuda_plan(solder_planner *planner, const solder_graph *graph,
                               const solder_plan_options *options, const solder_cuda_host *host,
                               solder_plan **plan, solder_error *error);

/* Refuses, by name, the first command that has no kernel. It needs no device. */
solder_status solder_cuda_check(const solder_plan *plan, const solder_cuda_host *host,
                                solder_error *error);

/* Checks the plan as above, and builds its graph; nothing runs. The plan must be the planner's, or
 * one that the verifier has accepted; see <solder/memory.h> for its arena. */
solder_status solder_cuda_prepare(const solder_plan *plan, const solder_cuda_host *host,
                                  solder_cuda_program **program, solder_error *error);

/* Waits for the device. Accepts NULL. */
void solder_cuda_destroy(solder_cuda_program *program);

/* The device address of a tensor's first byte, or NULL if no command binds its storage. */
void *solder_cuda_data(const solder_cuda_program *program, solder_id tensor);

/* Puts one run on a stream, which may be NULL for the default one. */
solder_status solder_cuda_submit(solder_cuda_program *program, struct CUstream_st *stream,
                                 solder_error *error);

/* Waits for the stream, and reports a fault of the runs since the last wait. An index that is out
 * of range is one: it names its command, touches nothing, and leaves the program usable. */
solder_status solder_cuda_wait(solder_cuda_program *program, struct CUstream_st *stream,
                               solder_error *error);

/* ---- For launchers ---- */

/* Device memory, aligned to 256, that no command running beside this one uses. Ask at most once,
 * before launching anything. Returns NULL after filling in the launch's error. */
void *solder_cuda_temporary(const solder_cuda_launch *launch, size_t bytes);

/* cudaLaunchKernel(), but early where the order and the device allow it. So when compiled for
 * compute_90 or later, every thread of `kernel` must call cudaGridDependencySynchronize() before it
 * touches memory or returns. */
solder_status solder_cuda_start(const solder_cuda_launch *launch, const void *kernel,
                                const uint32_t blocks[3], const uint32_t threads[3],
                                void **arguments);

#ifdef __cplusplus
}
#endif

#endif
