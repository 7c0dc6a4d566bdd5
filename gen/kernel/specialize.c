#include "gen/kernel/specialize.h"

#include <stdlib.h>

const KernelInterface *find_kernel(const KernelList *kernels, const solder_command *command)
{
    for (size_t i = 0; i < kernels->count && solder_command_kernel(command) != SOLDER_KERNEL_NODE; i++)
        if (strcmp(kernels->at[i]->name, solder_command_kernel_name(command)) == 0)
            return kernels->at[i];
    return NULL;
}

bool gpu_accepts(const KernelList *kernels, const solder_call *call, const char **why)
{
    const KernelInterface *kernel = find_kernel(kernels, call->command);
    if (!kernel)
        return false;
    Arena arena = {.exhausted = abort};
    solder_gpu_launch launch;
    const char *obstacle = solder_gpu_lay_out(
        &kernel->info, call, false, arena_alloc(&arena, (size_t)kernel->info.instances, sizeof(solder_port)),
        arena_alloc(&arena, 1, solder_gpu_argument_bytes(&kernel->info)), &launch);
    arena_release(&arena);
    *why = obstacle ? obstacle : *why;
    return !obstacle;
}

const char *gpu_call_prepare(Arena *arena, const KernelInterface *kernel, const solder_call *call,
                             bool specialized, GpuCall *prepared)
{
    const solder_kernel_info *info = &kernel->info;
    solder_port *ports = arena_alloc(arena, (size_t)info->instances, sizeof *ports);
    *prepared = (GpuCall){kernel, .arguments = arena_alloc(arena, 1, solder_gpu_argument_bytes(info))};
    const char *obstacle =
        solder_gpu_lay_out(info, call, specialized, ports, prepared->arguments, &prepared->launch);
    if (obstacle || prepared->launch.groups[0] == 0)
        return obstacle;
    prepared->function = schedule_for_gpu(arena, kernel, prepared->launch.schedule,
                                          specialized ? prepared->arguments : NULL);
    const char *fault = loop_verify(prepared->function);
    return fault ? arena_format(arena, "internal error: its kernel %s", fault) : NULL;
}
