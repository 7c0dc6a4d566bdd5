/* Launches a plan's commands. One stream captures them all; before each, the stream's dependencies
 * are replaced by the nodes that end the command's deps. */
#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"

static solder_call call_of(const solder_cuda_program *program, size_t number)
{
    const solder_command *command = &program->plan->commands.at[number];
    return (solder_call){.size = sizeof(solder_call),
                         .command = command,
                         .windows = &program->windows.at[command->bindings.first],
                         .context = program->host.context,
                         .workers = 1};
}

solder_status solder_cuda_prepare_kernels(solder_cuda_program *program, solder_error *error)
{
    const uint32_t count = program->plan->commands.count;
    if (!RESERVE(&program->pool, &program->kernels, count))
        return solder_fail_memory(error);
    solder_cuda_open_kernels(&program->providers, &program->host);
    for (size_t i = 0; i < count; i++) {
        const solder_call call = call_of(program, i);
        const solder_provider *provider = solder_cuda_choose(&program->providers, &call, NULL);
        ReadyKernel *kernel = &program->kernels.at[program->kernels.count];
        const solder_status status =
            provider ? solder_kernel_prepare(kernel, provider, &call, error)
                     : solder_fail(error, SOLDER_INVALID, "its provider no longer accepts it");
        if (status != SOLDER_OK)
            return solder_cuda_blame(program, i, error);
        program->kernels.count++;
    }
    return SOLDER_OK;
}

static solder_status launch_current(solder_cuda_program *program, cudaStream_t stream,
                                    solder_error *error)
{
    const solder_call call = call_of(program, program->current);
    const solder_cuda_launch launch = {sizeof launch, &call, stream, error, program};
    solder_fail(error, SOLDER_FAILED, "its launcher failed");
    const solder_status status = (solder_status)solder_kernel_enqueue(
        &program->kernels.at[program->current], &call, 0, 1, &launch);
    error->status = status;
    return status == SOLDER_OK ? solder_cuda_status(cudaGetLastError(), "launch it", error)
                               : status;
}

/* ---- Edges ---- */

static solder_status set_edges(solder_cuda_program *program, cudaStream_t stream,
                               solder_error *error)
{
    const uint32_t previous = program->current - 1;
    size_t count = program->current > 0 ? 1 : 0;
    const uint32_t *deps =
        program->host.order == SOLDER_CUDA_CHAIN
            ? &previous
            : solder_command_deps(&program->plan->commands.at[program->current], &count);
    cudaError_t code = cudaStreamUpdateCaptureDependencies(stream, NULL, NULL, 0,
                                                           cudaStreamSetCaptureDependencies);
    for (size_t i = 0; i < count && code == cudaSuccess; i++)
        code = solder_cuda_come_after(program, stream, deps[i]);
    return solder_cuda_status(code, "set its edges", error);
}

static solder_status note_tail(solder_cuda_program *program, cudaStream_t stream,
                               solder_error *error)
{
    const cudaGraphNode_t *nodes = NULL;
    size_t count = 0;
    const cudaError_t code = solder_cuda_find_tail(stream, &nodes, &count);
    if (code != cudaSuccess)
        return solder_cuda_status(code, "capture it", error);
    program->tails[program->current] = (Range){program->nodes.count, (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        if (!PUSH(&program->pool, &program->nodes, nodes[i]))
            return solder_fail_memory(error);
    return SOLDER_OK;
}

/* ---- All commands ---- */

static solder_status capture_commands(solder_cuda_program *program, cudaStream_t stream,
                                      solder_error *error)
{
    for (program->current = 0; program->current < program->plan->commands.count; program->current++)
        if (set_edges(program, stream, error) != SOLDER_OK ||
            launch_current(program, stream, error) != SOLDER_OK ||
            note_tail(program, stream, error) != SOLDER_OK)
            return solder_cuda_blame(program, program->current, error);
    return SOLDER_OK;
}

static solder_status instantiate(solder_cuda_program *program, cudaGraph_t graph,
                                 solder_error *error)
{
    cudaGraphInstantiateParams result = {0};
    const solder_status status = solder_cuda_status(
        cudaGraphInstantiateWithParams(&program->graph, graph, &result), "build the graph", error);
    for (size_t i = 0; i < program->plan->commands.count && status != SOLDER_OK; i++)
        for (size_t k = 0; k < program->tails[i].count; k++)
            if (program->nodes.at[program->tails[i].first + k] == result.errNode_out)
                return solder_cuda_blame(program, i, error);
    return status;
}

/* The relaxed mode lets launchers allocate. */
static solder_status capture(solder_cuda_program *program, cudaStream_t stream, solder_error *error)
{
    solder_status status = solder_cuda_status(
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "begin a graph", error);
    if (status != SOLDER_OK)
        return status;
    status = capture_commands(program, stream, error);
    cudaGraph_t graph = NULL;
    const solder_status ending = solder_cuda_status(
        cudaStreamEndCapture(stream, &graph), "end the graph", status == SOLDER_OK ? error : NULL);
    if (status == SOLDER_OK)
        status = ending == SOLDER_OK ? instantiate(program, graph, error) : ending;
    if (graph)
        cudaGraphDestroy(graph);
    return status;
}

solder_status solder_cuda_record(solder_cuda_program *program, solder_error *error)
{
    const size_t count = program->plan->commands.count;
    program->clocks = solder_pool_zeroed(&program->pool, count, sizeof *program->clocks);
    program->tails = solder_pool_zeroed(&program->pool, count, sizeof *program->tails);
    if (!program->clocks || !program->tails)
        return solder_fail_memory(error);
    cudaStream_t stream;
    solder_status status = solder_cuda_status(
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream", error);
    if (status != SOLDER_OK)
        return status;
    status = capture(program, stream, error);
    cudaStreamDestroy(stream);
    return status;
}

solder_status solder_cuda_step(solder_cuda_program *program, cudaStream_t stream,
                               solder_error *error)
{
    for (size_t i = 0; i < program->plan->commands.count; i++) {
        const solder_call call = call_of(program, i);
        program->current = (uint32_t)i;
        solder_cuda_free(&program->constants);
        if (launch_current(program, stream, error) != SOLDER_OK ||
            solder_cuda_status(cudaStreamSynchronize(stream), "run it", error) != SOLDER_OK)
            return solder_cuda_blame(program, i, error);
        solder_status status = solder_cuda_wait(program, stream, error);
        if (status == SOLDER_OK && program->host.stepped)
            status = program->host.stepped(&call, i, error);
        if (status != SOLDER_OK)
            return status;
    }
    return SOLDER_OK;
}
