#include "gen/kernel/interpreter/interpret.h"

#include "gen/kernel/interpreter/machine.h"

const char BAD_INDEX[] = "an index is out of range";

typedef LIST(MemoryRegion) MemoryRegionList;

static MemoryRegionList tensors_of(Arena *arena, const solder_kernel_info *info, const solder_call *call)
{
    MemoryRegionList regions = {0};
    for (size_t i = 0; i < solder_command_binding_count(call->command); i++) {
        const solder_binding *binding = solder_command_binding(call->command, i);
        const solder_window *window = &call->windows[i];
        MemoryRegion region = {solder_binding_name(binding), window->data,
                         solder_format_bytes(solder_format_of(info->formats, window->type)),
                         .is_written = solder_binding_access(binding) == SOLDER_WRITE};
        memcpy(region.ne, window->ne, sizeof region.ne);
        memcpy(region.nb, window->nb, sizeof region.nb);
        if (region.element_bytes > 0)
            APPEND(arena, &regions, region);
    }
    return regions;
}

static MemoryRegion plain_region(const char *name, void *data, size_t bytes)
{
    return (MemoryRegion){name, data, 4, {(int64_t)bytes / 4, 1, 1, 1}, {4}, .is_written = true};
}

const char *interpret_call(Arena *arena, const GpuCall *prepared, const solder_call *call)
{
    const solder_gpu_launch *launch = &prepared->launch;
    if (!prepared->function)
        return NULL;
    int32_t *fault = NEW(arena, int32_t);
    *launch->call = (solder_gpu_call){arena_alloc(arena, 1, launch->scratch_bytes), fault, .command = 1};
    MemoryRegion scratch = plain_region("scratch memory", launch->call->scratch, launch->scratch_bytes);
    MemoryRegion flag = plain_region("the fault flag", fault, sizeof *fault);
    scratch.starts_blank = flag.allows_races = true;
    MemoryRegionList regions = tensors_of(arena, &prepared->kernel->info, call);
    APPEND(arena, &regions, scratch);
    APPEND(arena, &regions, flag);

    Machine m = {arena, prepared->function, prepared->arguments,
                 memory_open(arena, regions.at, regions.count),
                 arena_alloc(arena, prepared->function->variables.count, sizeof(Storage)),
                 .thread_count = launch->threads[0] * launch->threads[1] * launch->threads[2]};
    if (!m.memory)
        return "the interpreter is out of memory";
    memcpy(m.threads, launch->threads, sizeof m.threads);
    if (m.thread_count > (uint32_t)prepared->function->most_threads)
        m.fault = "it is launched with more threads than it was written for";
    else
        execute_groups(&m, launch->groups);
    memory_close(m.memory);
    return m.fault ? m.fault : *fault ? BAD_INDEX : NULL;
}
