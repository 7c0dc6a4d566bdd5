/* Starts a general CUDA kernel. */
#ifndef SOLDER_GENERATED_CUDA_LAUNCH_H
#define SOLDER_GENERATED_CUDA_LAUNCH_H

#include <solder/cuda_layout.h>
#include <solder/generated/gpu_launch.h>
#include <stdio.h>

/* Starts `kernel` on arguments that solder_gpu_lay_out() has filled in. */
static inline solder_status solder_cuda_start_laid_out(const solder_cuda_launch *launch,
                                                       const solder_gpu_launch *layout,
                                                       const void *kernel, void *arguments)
{
    if (layout->scratch_bytes > 0) {
        layout->call->scratch = (float *)solder_cuda_temporary(launch, layout->scratch_bytes);
        if (!layout->call->scratch)
            return launch->error->status;
    }
    layout->call->fault = solder_cuda_fault(launch, &layout->call->command);
    return solder_cuda_start(launch, kernel, layout->groups, layout->threads, &arguments);
}

/* `variants` holds a kernel for each solder_gpu_variant. `ports` and `arguments` are as for
 * solder_gpu_lay_out(). */
SOLDER_SHARED solder_status solder_cuda_start_general(const solder_cuda_launch *launch,
                                                      const solder_kernel_info *info,
                                                      const void *const *variants,
                                                      solder_port *ports, void *arguments)
{
    solder_gpu_launch layout;
    const char *obstacle = solder_gpu_lay_out(info, launch->call, false, ports, arguments, &layout);
    if (obstacle) {
        snprintf(launch->error->message, sizeof launch->error->message, "%s", obstacle);
        return launch->error->status = SOLDER_TOO_LARGE;
    }
    if (layout.groups[0] == 0)
        return SOLDER_OK;
    return solder_cuda_start_laid_out(launch, &layout,
                                      variants[solder_general_variant(layout.schedule)], arguments);
}

/* Defines the `launch` of a solder_cuda_kernel, in C++, from info_of_NAME and the variants. */
#define SOLDER_CUDA_LAUNCHER(name, instances)                                               \
    static solder_status launch_##name(const solder_cuda_launch *launch)                    \
    {                                                                                       \
        const void *const variants[] = {(const void *)vectors_of_##name,                    \
                                        (const void *)strided_of_##name,                    \
                                        (const void *)any_of_##name};                       \
        solder_port ports[instances];                                                       \
        arguments_of_##name arguments;                                                      \
        return solder_cuda_start_general(launch, &info_of_##name, variants, ports, &arguments); \
    }

#endif
