#include "gen/tools/exec/plugin/cpu_memory.h"

#include <solder/memory.h>

static Buffer *buffer_of(const CpuMemory *cpu, solder_id storage)
{
    const solder_tensor *facts = &cpu->model->facts[storage];
    const bool placed = cpu->buffers && facts->base == storage && facts->flags & SOLDER_PLACED;
    return placed ? &cpu->buffers[cpu->model->graph->details.at[storage].buffer] : NULL;
}

bool cpu_memory_is_shared(const CpuMemory *cpu, solder_id storage)
{
    const Buffer *buffer = buffer_of(cpu, storage);
    return buffer && buffer->bytes > 0;
}

static void widen_buffer(const CpuMemory *cpu, solder_id storage)
{
    const TensorDetails *details = &cpu->model->graph->details.at[storage];
    Buffer *buffer = buffer_of(cpu, storage);
    if (buffer && details->address + details->padded_bytes > buffer->bytes)
        buffer->bytes = details->address + details->padded_bytes;
}

/* A buffer of leaves alone, such as the weights', is not built a second time. */
static void reserve_buffers(const CpuMemory *cpu, Memory *memory)
{
    for (solder_id id = 0; id < cpu->model->count; id++)
        if (!model_is_leaf(cpu->model, id))
            widen_buffer(cpu, id);
    for (solder_id id = 0; id < cpu->model->count; id++)
        if (cpu_memory_is_shared(cpu, id))
            widen_buffer(cpu, id);
    for (size_t i = 0; i < SOLDER_MAX_BUFFERS; i++)
        if (cpu->buffers[i].bytes > 0)
            memory_reserve(memory, &cpu->buffers[i].data, cpu->buffers[i].bytes);
}

static bool needs_a_copy(const CpuMemory *cpu, solder_id id)
{
    const solder_tensor *facts = &cpu->model->facts[id];
    if (facts->base != id || cpu_memory_is_shared(cpu, id))
        return false;
    if (model_is_leaf(cpu->model, id))
        return facts->flags & SOLDER_REWRITTEN;
    return cpu->buffers;
}

bool cpu_memory_reserve(CpuMemory *cpu, const Model *model, const solder_plan *plan, Memory *memory)
{
    *cpu = (CpuMemory){model, plan,
                       .copies =
                           solder_pool_zeroed(memory->pool, (size_t)model->count, sizeof(char *))};
    if (!cpu->copies)
        return false;
    if (solder_plan_is_placed(plan)) {
        cpu->buffers = solder_pool_zeroed(memory->pool, SOLDER_MAX_BUFFERS, sizeof(Buffer));
        if (!cpu->buffers)
            return false;
        reserve_buffers(cpu, memory);
    }
    memory_reserve(memory, &cpu->arena, solder_plan_arena_bytes(plan));
    for (solder_id id = 0; id < model->count; id++)
        if (needs_a_copy(cpu, id))
            memory_reserve(memory, &cpu->copies[id], model->facts[id].bytes);
    return true;
}

char *cpu_memory_locate(const CpuMemory *cpu, solder_id storage)
{
    if (cpu_memory_is_shared(cpu, storage))
        return buffer_of(cpu, storage)->data + cpu->model->graph->details.at[storage].address;
    return cpu->copies[storage] ? cpu->copies[storage] : cpu->model->storages[storage];
}

void cpu_memory_load(const CpuMemory *cpu)
{
    memory_poison(cpu->arena, solder_plan_arena_bytes(cpu->plan));
    for (size_t i = 0; cpu->buffers && i < SOLDER_MAX_BUFFERS; i++)
        if (cpu->buffers[i].data)
            memory_poison(cpu->buffers[i].data, cpu->buffers[i].bytes);

    for (solder_id id = 0; id < cpu->model->count; id++)
        if (model_is_leaf(cpu->model, id) && (cpu->copies[id] || cpu_memory_is_shared(cpu, id)))
            memcpy(cpu_memory_locate(cpu, id), model_leaf_data(cpu->model, id),
                   (size_t)cpu->model->facts[id].bytes);
}
