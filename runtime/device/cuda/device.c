/* The device itself: its errors, its memory, and waiting for it. */
#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"
#include "runtime/device/gpu/commands.h"

solder_status solder_cuda_status(cudaError_t code, const char *doing, solder_error *error)
{
    if (code == cudaSuccess)
        return SOLDER_OK;
    cudaGetLastError(); /* or the next launch would be blamed too */
    return solder_fail(error, code == cudaErrorMemoryAllocation ? SOLDER_NO_MEMORY : SOLDER_FAILED,
                       "cannot %s: %s (%s)", doing, cudaGetErrorString(code),
                       cudaGetErrorName(code));
}

solder_status solder_cuda_blame(const solder_cuda_program *program, size_t command,
                                solder_error *error)
{
    return solder_gpu_blame(program->plan, command, error);
}

void *solder_cuda_allocate(solder_cuda_program *program, DeviceBlocks *list, size_t bytes,
                           solder_error *error)
{
    void *block = NULL;
    if (!RESERVE(&program->pool, list, 1U))
        solder_fail_memory(error);
    else if (solder_cuda_status(cudaMalloc(&block, bytes > 0 ? bytes : 1), "allocate device memory",
                                error) == SOLDER_OK)
        return list->at[list->count++] = block;
    return NULL;
}

void solder_cuda_free(DeviceBlocks *list)
{
    while (list->count > 0)
        cudaFree(list->at[--list->count]);
}

solder_status solder_cuda_probe(solder_error *error)
{
    int driver = 0, devices = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return solder_fail(error, SOLDER_FAILED, "there is no GPU: no NVIDIA driver is installed");
    return solder_cuda_status(cudaGetDeviceCount(&devices), "find a GPU", error);
}

/* CUDA does not tell which node of a graph has trapped. */
solder_status solder_cuda_wait(solder_cuda_program *program, cudaStream_t stream,
                               solder_error *error)
{
    const solder_status status = solder_cuda_status(
        cudaStreamSynchronize(stream),
        program->graph ? "finish the graph (SOLDER_CUDA_STEPS would name the command)" : "finish",
        error);
    const int32_t command = *program->fault;
    *program->fault = SOLDER_NONE;
    if (status != SOLDER_OK || command == SOLDER_NONE)
        return status;
    solder_fail(error, SOLDER_FAILED, "an index is out of range");
    return error ? solder_cuda_blame(program, (size_t)command, error) : SOLDER_FAILED;
}
