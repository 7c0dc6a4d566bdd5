/* One launch on a stream: its edges, its temporary memory, and whether it starts early. */
#include "runtime/device/cuda/program.h"

#include <solder/cuda_layout.h>

enum { FIRST_PTX_THAT_WAITS = 90 };

cudaError_t solder_cuda_come_after(solder_cuda_program *program, cudaStream_t stream,
                                   size_t earlier)
{
    const Range tail = program->tails[earlier];
    solder_workspaces_follow(&program->clocks[program->current], &program->clocks[earlier]);
    if (tail.count == 0)
        return cudaSuccess;
    return cudaStreamUpdateCaptureDependencies(stream, program->nodes.at + tail.first, NULL,
                                               tail.count, cudaStreamAddCaptureDependencies);
}

cudaError_t solder_cuda_find_tail(cudaStream_t stream, const cudaGraphNode_t **nodes, size_t *count)
{
    enum cudaStreamCaptureStatus capture;
    const cudaGraphEdgeData *edges;
    return cudaStreamGetCaptureInfo(stream, &capture, NULL, NULL, nodes, &edges, count);
}

/* ---- What launchers call ---- */

void *solder_cuda_temporary(const solder_cuda_launch *launch, size_t bytes)
{
    solder_cuda_program *program = launch->program;
    int64_t wait_for = -1;
    Workspace *workspace = program->workspaces;
    if (program->clocks)
        workspace +=
            solder_workspaces_take(&program->latest, program->clocks, program->current, &wait_for);
    if (wait_for >= 0 &&
        solder_cuda_status(solder_cuda_come_after(program, launch->stream, (size_t)wait_for),
                           "set its edges", launch->error) != SOLDER_OK)
        return NULL;
    if (!workspace->data || workspace->bytes < bytes) {
        /* Earlier launches keep the old block, so growing by half bounds what is wasted. */
        const size_t grown = workspace->bytes + workspace->bytes / 2;
        workspace->bytes = bytes > grown ? bytes : grown;
        workspace->data =
            solder_cuda_allocate(program, &program->blocks, workspace->bytes, launch->error);
    }
    return workspace->data;
}

/* A programmatic edge must join two kernels, and the second must have been compiled to wait. */
static cudaError_t may_start_early(cudaStream_t stream, const void *kernel, bool *early)
{
    struct cudaFuncAttributes attributes = {0};
    const cudaGraphNode_t *nodes = NULL;
    size_t count = 0;
    cudaError_t code = cudaFuncGetAttributes(&attributes, kernel);
    if (code == cudaSuccess)
        code = solder_cuda_find_tail(stream, &nodes, &count);
    *early = attributes.ptxVersion >= FIRST_PTX_THAT_WAITS;
    for (size_t i = 0; i < count && code == cudaSuccess; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        code = cudaGraphNodeGetType(nodes[i], &type);
        *early &= type == cudaGraphNodeTypeKernel;
    }
    return code;
}

solder_status solder_cuda_start_sharing(const solder_cuda_launch *launch, const void *kernel,
                                        const uint32_t blocks[3], const uint32_t threads[3],
                                        size_t shared_bytes, void **arguments)
{
    bool early = false;
    cudaError_t code = cudaSuccess;
    if (launch->program->launches_early)
        code = may_start_early(launch->stream, kernel, &early);
    cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                     .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t config = {.gridDim = {blocks[0], blocks[1], blocks[2]},
                                       .blockDim = {threads[0], threads[1], threads[2]},
                                       .dynamicSmemBytes = shared_bytes,
                                       .stream = launch->stream,
                                       .attrs = &attribute,
                                       .numAttrs = early ? 1 : 0};
    if (code == cudaSuccess)
        code = cudaLaunchKernelExC(&config, kernel, arguments);
    return solder_cuda_status(code, "launch it", launch->error);
}

/* NULL unless there is just one. A failure shows again in the launch. */
static cudaGraphNode_t last_node(cudaStream_t stream)
{
    const cudaGraphNode_t *nodes = NULL;
    size_t count = 0;
    return solder_cuda_find_tail(stream, &nodes, &count) == cudaSuccess && count == 1 ? nodes[0]
                                                                                      : NULL;
}

solder_status solder_cuda_start_spread(const solder_cuda_launch *launch, const void *kernel,
                                       const uint32_t blocks[3], const uint32_t threads[3],
                                       size_t shared_bytes, size_t over_half, void **arguments)
{
    solder_cuda_program *program = launch->program;
    const bool asks = program->launches_early &&
                      !(program->spread && program->spread == last_node(launch->stream));
    const solder_status status = solder_cuda_start_sharing(
        launch, kernel, blocks, threads, asks ? over_half : shared_bytes, arguments);
    program->spread = asks ? last_node(launch->stream) : NULL;
    return status;
}

solder_status solder_cuda_start(const solder_cuda_launch *launch, const void *kernel,
                                const uint32_t blocks[3], const uint32_t threads[3],
                                void **arguments)
{
    return solder_cuda_start_sharing(launch, kernel, blocks, threads, 0, arguments);
}
