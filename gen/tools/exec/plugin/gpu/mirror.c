#include "gen/tools/exec/plugin/gpu/mirror.h"

#include "gen/tools/exec/plugin/gpu/driver.h"
#include "runtime/base/error.h"

#include <solder/memory.h>

static solder_status copy(char *host, char *device, int64_t bytes, bool to_device,
                          solder_error *error)
{
    return GPU_DRIVER.copy(host, device, (size_t)bytes, to_device, error);
}

static solder_status add_twin(Mirror *mirror, MirroredBlock block, Pool *pool, solder_error *error)
{
    if (block.bytes == 0)
        return SOLDER_OK;
    if (!RESERVE(pool, &mirror->blocks, 1U))
        return solder_fail_memory(error);
    const solder_status status = GPU_DRIVER.allocate((size_t)block.bytes, &block.device, error);
    if (status != SOLDER_OK)
        return status;
    mirror->blocks.at[mirror->blocks.count++] = block;
    return copy(block.host, block.device, block.bytes, true, error);
}

solder_status mirror_open(Mirror *mirror, const CpuMemory *memory, Pool *pool, solder_error *error)
{
    const Model *model = memory->model;
    const MirroredBlock arena = {memory->arena, NULL, solder_plan_arena_bytes(memory->plan), true};
    solder_status status = add_twin(mirror, arena, pool, error);
    for (size_t i = 0; memory->buffers && i < SOLDER_MAX_BUFFERS && status == SOLDER_OK; i++)
        status = add_twin(
            mirror, (MirroredBlock){memory->buffers[i].data, NULL, memory->buffers[i].bytes, true},
            pool, error);
    for (solder_id id = 0; id < model->count && status == SOLDER_OK; id++)
        if (memory->copies[id] || (model_is_leaf(model, id) && !cpu_memory_is_shared(memory, id)))
            status = add_twin(mirror,
                              (MirroredBlock){cpu_memory_locate(memory, id), NULL,
                                              model->facts[id].bytes, memory->copies[id] != NULL},
                              pool, error);
    return status;
}

void mirror_close(Mirror *mirror)
{
    for (size_t i = 0; i < mirror->blocks.count; i++)
        GPU_DRIVER.free(mirror->blocks.at[i].device);
}

solder_status mirror_copy(const Mirror *mirror, bool to_device, solder_error *error)
{
    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < mirror->blocks.count && status == SOLDER_OK; i++) {
        const MirroredBlock *block = &mirror->blocks.at[i];
        if (block->changes)
            status = copy(block->host, block->device, block->bytes, to_device, error);
    }
    return status;
}

static char *cross(const Mirror *mirror, const char *byte, bool to_device)
{
    for (size_t i = 0; i < mirror->blocks.count; i++) {
        const MirroredBlock *block = &mirror->blocks.at[i];
        const uintptr_t offset =
            (uintptr_t)byte - (uintptr_t)(to_device ? block->host : block->device);
        if (offset < (uintptr_t)block->bytes)
            return (to_device ? block->device : block->host) + offset;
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
