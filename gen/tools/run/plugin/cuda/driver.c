/* Records and replays scripts as CUDA graphs. ggml does not give out its stream, so Solder has one
 * of its own, and an event passes the turn between the two. In a capture, that draws ggml's stream
 * in. */
#include "gen/text/digest.h"
#include "gen/tools/run/plugin/cuda/edges.h"
#include "gen/tools/run/plugin/cuda/kernels.h"
#include "runtime/device/cuda/program.h"

#include <stdlib.h>

struct Gpu {
    ggml_backend_t backend;
    int device;
    cudaStream_t stream;
    ggml_backend_event_t ggml_event;
    cudaEvent_t event; /* the same */
    bool has_early_launch;

    /* What a launcher asks for temporary memory and for the place to note a fault. With no clocks
     * it gives all commands the same memory. */
    solder_cuda_program launcher;
};

struct Recording {
    cudaGraphExec_t graph;
    uint64_t clusters; /* a digest of their sizes, which an update leaves as they were */
};

/* ---- Taking turns with ggml ---- */

static cudaError_t take_turn(const Gpu *gpu)
{
    ggml_backend_event_record(gpu->ggml_event, gpu->backend);
    return cudaStreamWaitEvent(gpu->stream, gpu->event, 0);
}

static cudaError_t give_turn(const Gpu *gpu)
{
    const cudaError_t code = cudaEventRecord(gpu->event, gpu->stream);
    if (code == cudaSuccess)
        ggml_backend_event_wait(gpu->backend, gpu->ggml_event);
    return code;
}

/* ---- Opening and closing ---- */

static solder_status select_gpu(Gpu *gpu, solder_error *error)
{
    return solder_cuda_status(cudaSetDevice(gpu->device), "select the GPU", error);
}

static solder_status open_event(Gpu *gpu, solder_error *error)
{
    ggml_backend_dev_t device = ggml_backend_get_device(gpu->backend);
    gpu->ggml_event = ggml_backend_event_new(device);
    if (!gpu->ggml_event)
        return solder_fail(error, SOLDER_MISMATCH,
                           "this ggml has no events, as when built with GGML_CUDA_NO_PEER_COPY");
    gpu->event = solder_abi_event_handle(gpu->ggml_event, device);
    if (!gpu->event)
        return solder_fail(
            error, SOLDER_MISMATCH,
            "ggml %.32s lays out struct ggml_backend_event in a way that Solder does not know",
            ggml_version());
    return solder_cuda_status(take_turn(gpu), "wait for ggml's event", error);
}

static solder_status open_gpu(ggml_backend_t backend, const void *memory, Gpu **opened,
                              solder_error *error)
{
    Gpu *gpu = *opened = malloc(sizeof *gpu);
    if (!gpu)
        return solder_fail_memory(error);
    *gpu = (Gpu){backend, .launcher.pool = solder_pool(NULL)};
    struct cudaPointerAttributes place = {0};
    solder_status status =
        solder_cuda_status(cudaPointerGetAttributes(&place, memory), "find the GPU", error);
    gpu->device = place.device;
    if (status == SOLDER_OK)
        status = select_gpu(gpu, error);
    if (status == SOLDER_OK)
        status = solder_cuda_open_device(&gpu->launcher, error);
    gpu->has_early_launch = gpu->launcher.launches_early;
    if (status == SOLDER_OK)
        status = solder_cuda_status(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking),
                                    "make a stream", error);
    return status == SOLDER_OK ? open_event(gpu, error) : status;
}

/* The program may be exiting, when any of these fails, and ggml must not find that error. */
static void close_gpu(Gpu *gpu)
{
    ggml_backend_event_free(gpu->ggml_event);
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
    cudaFreeHost(gpu->launcher.fault);
    solder_cuda_free(&gpu->launcher.constants);
    solder_cuda_free(&gpu->launcher.blocks);
    solder_pool_release(&gpu->launcher.pool);
    cudaGetLastError();
    free(gpu);
}

/* ---- One command ---- */

static solder_status launch_command(Gpu *gpu, const Script *script, size_t number, bool early,
                                    solder_error *error)
{
    const ReadyCommand *ready = &script->commands[number];
    solder_error cause = {SOLDER_FAILED, "its launcher failed"};
    const solder_cuda_launch launch = {sizeof launch, &ready->call, gpu->stream, &cause,
                                       &gpu->launcher};
    gpu->launcher.current = (uint32_t)script->first_label + (uint32_t)number;
    gpu->launcher.launches_early = early && gpu->has_early_launch;
    if (solder_kernel_enqueue(&ready->kernel, &ready->call, 0, 1, &launch) == SOLDER_OK &&
        solder_cuda_status(cudaGetLastError(), "launch it", &cause) == SOLDER_OK)
        return SOLDER_OK;
    return solder_fail(error, SOLDER_FAILED, "command %zu (%s): %s", number,
                       ready->call.command->kernel_name, cause.message);
}

/* It waits, so that a kernel that crashes is named. */
static solder_status run_command(Gpu *gpu, const Script *script, size_t number, solder_error *error)
{
    solder_error cause;
    solder_status status = solder_cuda_status(take_turn(gpu), "wait for ggml", error);
    if (status == SOLDER_OK)
        status = launch_command(gpu, script, number, false, error);
    if (status == SOLDER_OK &&
        solder_cuda_status(cudaStreamSynchronize(gpu->stream), "run it", &cause) != SOLDER_OK)
        return solder_fail(error, SOLDER_FAILED, "command %zu (%s): %s", number,
                           script->plan->commands.at[number].kernel_name, cause.message);
    return status;
}

static int32_t take_fault(Gpu *gpu)
{
    volatile int32_t *fault = gpu->launcher.fault;
    const int32_t label = *fault;
    if (label != SOLDER_NONE)
        *fault = SOLDER_NONE;
    return label;
}

/* ---- Recording ---- */

static solder_status capture_step(Gpu *gpu, Script *script, const Step *step, solder_error *error)
{
    const uint32_t first = step->commands.first;
    if (step->is_fused)
        return launch_command(gpu, script, first, script->plan->commands.at[first].early, error);
    solder_status status = solder_cuda_status(give_turn(gpu), "capture ggml's stream", error);
    if (status != SOLDER_OK)
        return status;
    const enum ggml_status queued = script->hand_over(script, step);
    status = solder_cuda_status(take_turn(gpu), "rejoin ggml's stream", error);
    return queued == GGML_STATUS_SUCCESS
               ? status
               : solder_fail(error, SOLDER_FAILED, "ggml refused the nodes from command %u", first);
}

static solder_status note_tails(const Gpu *gpu, uint32_t step, Pool *pool, Tails *tails,
                                solder_error *error)
{
    const cudaGraphNode_t *nodes = NULL;
    size_t count = 0;
    const cudaError_t code = solder_cuda_find_tail(gpu->stream, &nodes, &count);
    for (size_t i = 0; i < count && code == cudaSuccess; i++)
        if (!PUSH(pool, tails, (Tail){nodes[i], (int32_t)step}))
            return solder_fail_memory(error);
    return solder_cuda_status(code, "follow the capture", error);
}

static solder_status capture_script(Gpu *gpu, Script *script, Pool *pool, Tails *tails,
                                    solder_error *error)
{
    solder_status status = SOLDER_OK;
    for (uint32_t i = 0; i < script->steps.count && status == SOLDER_OK; i++) {
        status = capture_step(gpu, script, &script->steps.at[i], error);
        if (status == SOLDER_OK)
            status = note_tails(gpu, i, pool, tails, error);
    }
    for (uint32_t i = 0; i < script->copies.count && status == SOLDER_OK; i++) {
        const Copy *copy = &script->copies.at[i];
        status = solder_cuda_status(cudaMemcpyAsync(copy->to, copy->from, copy->bytes,
                                                    cudaMemcpyDeviceToDevice, gpu->stream),
                                    "copy an output", error);
    }
    return status;
}

/* The relaxed mode lets ggml and the launchers allocate. */
static solder_status capture(Gpu *gpu, Script *script, Pool *pool, cudaGraph_t *graph,
                             RecordingFacts *facts, solder_error *error)
{
    Tails tails = {0};
    solder_status status = solder_cuda_status(
        cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeRelaxed), "begin a graph", error);
    if (status != SOLDER_OK)
        return status;
    status = capture_script(gpu, script, pool, &tails, error);
    const solder_status ending =
        solder_cuda_status(cudaStreamEndCapture(gpu->stream, graph), "end the graph",
                           status == SOLDER_OK ? error : NULL);
    if (status != SOLDER_OK || ending != SOLDER_OK)
        return SOLDER_FAILED;
    return solder_cuda_status(solder_settle_edges(*graph, script, &tails, pool, facts),
                              "set the graph's edges", error);
}

/* A kernel that cannot be asked has no clusters. */
static cudaError_t survey_nodes(cudaGraph_t graph, Pool *pool, size_t *count, uint64_t *clusters)
{
    Digest digest = EMPTY_DIGEST;
    cudaError_t code = cudaGraphGetNodes(graph, NULL, count);
    cudaGraphNode_t *nodes = solder_pool_alloc(pool, *count + 1, sizeof(cudaGraphNode_t));
    if (code == cudaSuccess && *count > 0)
        code = nodes ? cudaGraphGetNodes(graph, nodes, count) : cudaErrorMemoryAllocation;
    for (size_t i = 0; i < *count && code == cudaSuccess; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        cudaLaunchAttributeValue value = {0};
        code = cudaGraphNodeGetType(nodes[i], &type);
        if (type == cudaGraphNodeTypeKernel &&
            cudaGraphKernelNodeGetAttribute(nodes[i], cudaLaunchAttributeClusterDimension,
                                            &value) != cudaSuccess)
            cudaGetLastError();
        digest_add(&digest, &value.clusterDim, sizeof value.clusterDim);
    }
    *clusters = digest.hash;
    return code;
}

static cudaError_t install(Recording *recording, cudaGraph_t graph, Pool *pool,
                           RecordingFacts *facts)
{
    uint64_t clusters = 0;
    const cudaError_t code = survey_nodes(graph, pool, &facts->nodes, &clusters);
    if (code != cudaSuccess)
        return code;
    cudaGraphExecUpdateResultInfo result = {0};
    facts->was_updated = recording->graph && recording->clusters == clusters &&
                         cudaGraphExecUpdate(recording->graph, graph, &result) == cudaSuccess;
    if (facts->was_updated)
        return cudaSuccess;
    cudaGetLastError();
    if (recording->graph)
        cudaGraphExecDestroy(recording->graph);
    *recording = (Recording){.clusters = clusters};
    return cudaGraphInstantiate(&recording->graph, graph, 0);
}

static solder_status record(Gpu *gpu, Script *script, Recording **recording, RecordingFacts *facts,
                            solder_error *error)
{
    if (!*recording && !(*recording = calloc(1, sizeof **recording)))
        return solder_fail_memory(error);
    Pool pool = solder_pool(NULL);
    cudaGraph_t graph = NULL;
    solder_status status = capture(gpu, script, &pool, &graph, facts, error);
    if (status == SOLDER_OK)
        status =
            solder_cuda_status(install(*recording, graph, &pool, facts), "build the graph", error);
    if (graph)
        cudaGraphDestroy(graph);
    solder_pool_release(&pool);
    return status;
}

/* CUDA frees a graph that is running once it has ended. */
static void discard(Recording *recording)
{
    if (recording->graph && cudaGraphExecDestroy(recording->graph) != cudaSuccess)
        cudaGetLastError();
    free(recording);
}

static solder_status replay(Gpu *gpu, Recording *recording, bool *started, solder_error *error)
{
    cudaError_t code = cudaSetDevice(gpu->device);
    if (code == cudaSuccess)
        code = take_turn(gpu);
    if (code == cudaSuccess)
        code = cudaGraphLaunch(recording->graph, gpu->stream);
    *started = code == cudaSuccess;
    if (code == cudaSuccess)
        code = give_turn(gpu);
    return solder_cuda_status(code, "launch the graph", error);
}

__attribute__((visibility("default"))) const GpuDriver solder_gpu_driver = {
    .open_kernels = solder_open_cuda_kernels,
    .open = open_gpu,
    .close = close_gpu,
    .select = select_gpu,
    .finish_kernel = solder_finish_cuda_kernel,
    .record = record,
    .discard = discard,
    .replay = replay,
    .run_command = run_command,
    .take_fault = take_fault,
};
