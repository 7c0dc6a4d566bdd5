/* A plan made ready for the GPU: program.c owns it, and record.c launches its commands. */
#ifndef SOLDER_DEVICE_CUDA_PROGRAM_H
#define SOLDER_DEVICE_CUDA_PROGRAM_H

#include "runtime/device/cuda/choose.h"
#include "runtime/device/cuda/workspaces.h"
#include "runtime/sched/windows.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <solder/cuda.h>

typedef struct {
    void *data;
    size_t bytes;
} Workspace;

typedef VECTOR(void *) DeviceBlocks;

struct solder_cuda_program {
    Pool pool;
    const solder_plan *plan;
    solder_cuda_host host;
    HostKernels providers;
    Windows windows;
    VECTOR(ReadyKernel) kernels; /* by command */
    cudaGraphExec_t graph;       /* NULL with SOLDER_CUDA_STEPS */
    cublasHandle_t cublas;       /* made for the first product */
    int32_t *fault;              /* pinned: a command that met a bad index, or SOLDER_NONE */
    DeviceBlocks blocks;         /* all that it has allocated on the device */
    DeviceBlocks constants;      /* and what its launches refer to */
    Workspace workspaces[WORKSPACE_COUNT];

    /* While commands are launched. */
    uint32_t current;
    bool launches_early;    /* the order and the device allow it */
    cudaGraphNode_t spread; /* the last spread launch, if it asked for over half */
    WorkspaceClock latest, *clocks;
    VECTOR(cudaGraphNode_t) nodes;
    Range *tails; /* by command: the nodes that end it */
};

/* ---- program.c ---- */

/* Sets `fault` and `launches_early`, which with a pool is all that a launcher needs. */
solder_status solder_cuda_open_device(solder_cuda_program *program, solder_error *error);

/* ---- device.c ---- */

/* Unless `code` is cudaSuccess, fills in "cannot DOING: CUDA's words". */
solder_status solder_cuda_status(cudaError_t code, const char *doing, solder_error *error);

/* Puts "command 3 (add): " before the error's message. */
solder_status solder_cuda_blame(const solder_cuda_program *program, size_t command,
                                solder_error *error);

/* Memory that lasts as long as its list. Returns NULL after filling in the error. */
void *solder_cuda_allocate(solder_cuda_program *program, DeviceBlocks *list, size_t bytes,
                           solder_error *error);
void solder_cuda_free(DeviceBlocks *list);

/* ---- launch.c ---- */

/* Makes the command that is being captured wait for an earlier one. */
cudaError_t solder_cuda_come_after(solder_cuda_program *program, cudaStream_t stream,
                                   size_t earlier);

/* The nodes that the stream's next one would wait for. */
cudaError_t solder_cuda_find_tail(cudaStream_t stream, const cudaGraphNode_t **nodes,
                                  size_t *count);

/* solder_cuda_start_sharing() for a kernel that has at most a block for each multiprocessor. If it
 * starts early, CUDA may put two of them where there is room first, and those take twice as long.
 * So it asks for `over_half` of a multiprocessor's shared memory, unless the launch before did,
 * which it could then not run beside. */
solder_status solder_cuda_start_spread(const solder_cuda_launch *launch, const void *kernel,
                                       const uint32_t blocks[3], const uint32_t threads[3],
                                       size_t shared_bytes, size_t over_half, void **arguments);

/* ---- record.c ---- */

/* Has each command's provider prepare it. */
solder_status solder_cuda_prepare_kernels(solder_cuda_program *program, solder_error *error);

/* Captures all commands, and sets `graph`. */
solder_status solder_cuda_record(solder_cuda_program *program, solder_error *error);

/* Launches each command and waits for it. */
solder_status solder_cuda_step(solder_cuda_program *program, cudaStream_t stream,
                               solder_error *error);

#endif
