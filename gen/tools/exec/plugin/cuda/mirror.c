#include "gen/tools/exec/plugin/cuda/mirror.h"

#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"

#include <solder/memory.h>

static solder_status copy(char *host, char *device, int64_t bytes, bool to_device,
                          solder_error *error)
{
    cudaError_t code = cudaMemcpy(to_device ? device : host, to_device ? host : device,
                                  (size_t)bytes, cudaMemcpyDefault);
    if (code == cudaSuccess)
        code = cudaDeviceSynchronize();
    return solder_cuda_status(code, to_device ? "copy to the GPU" : "copy from the GPU", error);
}

static solder_status add_twin(Mirror *mirror, Twin twin, Pool *pool, solder_error *error)
{
    if (twin.bytes == 0)
        return SOLDER_OK;
    if (!RESERVE(pool, &mirror->twins, 1U))
        return solder_fail_memory(error);
    const solder_status status = solder_cuda_status(
        cudaMalloc((void **)&twin.device, (size_t)twin.bytes), "fit the graph on the GPU", error);
    if (status != SOLDER_OK)
        return status;
    mirror->twins.at[mirror->twins.count++] = twin;
    return copy(twin.host, twin.device, twin.bytes, true, error);
}

solder_status mirror_open(Mirror *mirror, const CpuMemory *memory, Pool *pool, solder_error *error)
{
    const Model *model = memory->model;
    const Twin arena = {memory->arena, NULL, solder_plan_arena_bytes(memory->plan), true};
    solder_status status = add_twin(mirror, arena, pool, error);
    for (size_t i = 0; memory->buffers && i < SOLDER_MAX_BUFFERS && status == SOLDER_OK; i++)
        status =
            add_twin(mirror, (Twin){memory->buffers[i].data, NULL, memory->buffers[i].bytes, true},
                     pool, error);
    for (solder_id id = 0; id < model->count && status == SOLDER_OK; id++)
        if (memory->copies[id] || (model_is_leaf(model, id) && !cpu_memory_is_shared(memory, id)))
            status = add_twin(mirror,
                              (Twin){cpu_memory_locate(memory, id), NULL, model->facts[id].bytes,
                                     memory->copies[id] != NULL},
                              pool, error);
    return status;
}

void mirror_close(Mirror *mirror)
{
    for (size_t i = 0; i < mirror->twins.count; i++)
        cudaFree(mirror->twins.at[i].device);
}

solder_status mirror_copy(const Mirror *mirror, bool to_device, solder_error *error)
{
    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < mirror->twins.count && status == SOLDER_OK; i++) {
        const Twin *twin = &mirror->twins.at[i];
        if (twin->changes)
            status = copy(twin->host, twin->device, twin->bytes, to_device, error);
    }
    return status;
}

static char *cross(const Mirror *mirror, const char *byte, bool to_device)
{
    for (size_t i = 0; i < mirror->twins.count; i++) {
        const Twin *twin = &mirror->twins.at[i];
        const uintptr_t offset =
            (uintptr_t)byte - (uintptr_t)(to_device ? twin->host : twin->device);
        if (offset < (uintptr_t)twin->bytes)
            return (to_device ? twin->device : twin->host) + offset;
    }
    return NULL;
}

char *mirror_on_device(const Mirror *mirror, const char *host)
{
    return cross(mirror, host, true);
}

char *mirror_on_host(const Mirror *mirror, const char *device)
{
    return cross(mirror, device, false);
}

solder_status mirror_copy_part(const Mirror *mirror, char *host, int64_t bytes, bool to_device,
                               solder_error *error)
{
    return copy(host, mirror_on_device(mirror, host), bytes, to_device, error);
}
