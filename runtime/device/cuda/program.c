#include "runtime/device/cuda/program.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"

enum { FIRST_WITH_EARLY_LAUNCH = 9 }; /* a major compute capability */

solder_status solder_cuda_open_device(solder_cuda_program *program, solder_error *error)
{
    int device = 0, major = 0;
    cudaError_t code = cudaGetDevice(&device);
    if (code == cudaSuccess)
        code = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    if (code == cudaSuccess)
        code = cudaHostAlloc((void **)&program->fault, sizeof *program->fault, cudaHostAllocMapped);
    if (code != cudaSuccess)
        return solder_cuda_status(code, "open the GPU", error);
    *program->fault = SOLDER_NONE;
    program->launches_early =
        program->host.order == SOLDER_CUDA_EARLY && major >= FIRST_WITH_EARLY_LAUNCH;
    return SOLDER_OK;
}

static solder_status find_windows(solder_cuda_program *program, solder_error *error)
{
    const solder_cuda_host *host = &program->host;
    Storages storages = {host->arena, host->locate, host->context};
    if (!storages.arena)
        storages.arena = solder_cuda_allocate(program, &program->blocks,
                                              (size_t)program->plan->arena_bytes, error);
    if (!storages.arena)
        return error->status;
    return solder_windows_find(&program->windows, program->plan, &storages, &program->pool, error);
}

static solder_status build(solder_cuda_program *program, solder_error *error)
{
    solder_status status = solder_cuda_probe(error);
    if (status == SOLDER_OK)
        status = solder_cuda_open_device(program, error);
    if (status == SOLDER_OK)
        status = find_windows(program, error);
    if (status == SOLDER_OK)
        status = solder_cuda_prepare_kernels(program, error);
    if (status == SOLDER_OK && program->host.order != SOLDER_CUDA_STEPS)
        status = solder_cuda_record(program, error);
    return status;
}

solder_status solder_cuda_prepare(const solder_plan *plan, const solder_cuda_host *host,
                                  solder_cuda_program **program, solder_error *error)
{
    solder_error unheard;
    *program = NULL;
    solder_cuda_host widened;
    host = SOLDER_WIDEN(solder_cuda_host, host, stepped, &widened);
    if (!host)
        return solder_fail(error, SOLDER_INVALID, "solder_cuda_host.size is not set");
    solder_status status = solder_cuda_check(plan, host, error);
    if (status != SOLDER_OK)
        return status;
    Pool pool = solder_pool(&plan->pool.allocator);
    solder_cuda_program *prepared = solder_pool_alloc(&pool, 1, sizeof *prepared);
    if (!prepared)
        return solder_fail_memory(error);
    *prepared = (solder_cuda_program){.pool = pool, .plan = plan, .host = *host};

    status = build(prepared, error ? error : &unheard);
    if (status == SOLDER_OK)
        *program = prepared;
    else
        solder_cuda_destroy(prepared);
    return status;
}

void solder_cuda_destroy(solder_cuda_program *program)
{
    if (!program)
        return;
    cudaDeviceSynchronize();
    if (program->graph)
        cudaGraphExecDestroy(program->graph);
    for (size_t i = 0; i < program->kernels.count; i++)
        solder_kernel_release(&program->kernels.at[i]);
    if (program->cublas)
        cublasDestroy(program->cublas);
    cudaFreeHost(program->fault);
    solder_cuda_free(&program->constants);
    solder_cuda_free(&program->blocks);
    solder_pool_release(&program->pool);
}

void *solder_cuda_data(const solder_cuda_program *program, solder_id tensor)
{
    return solder_windows_data(&program->windows, program->plan, tensor);
}

solder_status solder_cuda_submit(solder_cuda_program *program, cudaStream_t stream,
                                 solder_error *error)
{
    solder_error unheard;
    if (!program->graph)
        return solder_cuda_step(program, stream, error ? error : &unheard);
    return solder_cuda_status(cudaGraphLaunch(program->graph, stream), "launch the graph", error);
}
