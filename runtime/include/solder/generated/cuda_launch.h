/* Starts a general CUDA kernel: each of its stages and products in turn. */
#ifndef SOLDER_GENERATED_CUDA_LAUNCH_H
#define SOLDER_GENERATED_CUDA_LAUNCH_H

#include <solder/cuda_layout.h>
#include <solder/generated/gpu_launch.h>
#include <stdio.h>
#include <stdlib.h>

/* The __global__ function for one type of weights. A table of them ends in one with none. */
typedef struct solder_cuda_product {
    solder_type type;
    const void *function;
} solder_cuda_product;

typedef struct solder_cuda_functions {
    const solder_staged_info *info;
    const void *const *stages; /* for each, one or NULL for each solder_gpu_variant */
    const solder_cuda_product *products;
} solder_cuda_functions;

static inline const void *solder_cuda_find_product(const solder_cuda_functions *functions,
                                                   solder_type type)
{
    const solder_cuda_product *row = functions->products;
    while (row->function && row->type != type)
        row++;
    return row->function;
}

/* The `accepts` of a solder_cuda_kernel. */
SOLDER_SHARED bool solder_cuda_takes_products(const solder_cuda_functions *functions,
                                              const solder_command *command)
{
    solder_product product;
    for (int i = 0; i < functions->info->product_count; i++)
        if (solder_gpu_bind_product(functions->info, command, i, &product) ||
            (product.rows > 0 && !solder_cuda_find_product(functions, (solder_type)product.type)))
            return false;
    return true;
}

static inline solder_status solder_cuda_refuse(const solder_cuda_launch *launch,
                                               solder_status status, const char *why)
{
    snprintf(launch->error->message, sizeof launch->error->message, "%s", why);
    return launch->error->status = status;
}

/* Without `variants` it starts nothing. Either way it raises `*scratch_bytes` to what it needs. */
SOLDER_SHARED solder_status solder_cuda_start_stage(const solder_cuda_launch *launch,
                                                    const solder_kernel_info *info,
                                                    const void *const *variants,
                                                    char *const *temporaries, char *scratch,
                                                    size_t *scratch_bytes)
{
    solder_port *ports = (solder_port *)malloc((size_t)info->instances * sizeof *ports +
                                               solder_gpu_argument_bytes(info));
    if (!ports)
        return solder_cuda_refuse(launch, SOLDER_NO_MEMORY, "out of memory");
    void *arguments = ports + info->instances;
    const solder_gpu_request request = {false, 0, temporaries,
                                        variants && variants[SOLDER_GPU_PLAIN_4]};
    solder_gpu_launch layout;
    const char *obstacle =
        solder_gpu_lay_out(info, launch->call, &request, ports, arguments, &layout);
    solder_status status =
        obstacle ? solder_cuda_refuse(launch, SOLDER_TOO_LARGE, obstacle) : SOLDER_OK;
    *scratch_bytes = layout.scratch_bytes > *scratch_bytes ? layout.scratch_bytes : *scratch_bytes;
    if (!obstacle && variants && layout.groups[0] > 0) {
        layout.call->scratch = (float *)(void *)scratch;
        layout.call->fault = solder_cuda_fault(launch, &layout.call->command);
        status = solder_cuda_start(launch, variants[solder_general_variant(layout.schedule)],
                                   layout.groups, layout.threads, &arguments);
    }
    free(ports);
    return status;
}

SOLDER_SHARED solder_status solder_cuda_start_product(const solder_cuda_launch *launch,
                                                      const solder_cuda_functions *functions,
                                                      int number, char *const *temporaries)
{
    solder_gpu_product arguments;
    uint32_t groups[3], threads[3];
    void *address = &arguments;
    solder_gpu_bind_product(functions->info, launch->call->command, number, &arguments.product);
    if (arguments.product.rows == 0)
        return SOLDER_OK;
    solder_locate_product(functions->info, launch->call, number, temporaries, &arguments.product);
    solder_gpu_spread_product(&arguments.product, groups, threads);
    arguments.call.fault = solder_cuda_fault(launch, &arguments.call.command);
    return solder_cuda_start(
        launch, solder_cuda_find_product(functions, (solder_type)arguments.product.type), groups,
        threads, &address);
}

/* The `launch` of a solder_cuda_kernel. */
SOLDER_SHARED solder_status solder_cuda_start_staged(const solder_cuda_launch *launch,
                                                     const solder_cuda_functions *functions)
{
    const solder_staged_info *info = functions->info;
    const solder_command *command = launch->call->command;
    char *temporaries[1 + SOLDER_MOST_PRODUCTS] = {NULL}, *memory = NULL;
    size_t scratch_bytes = 0, bytes = 0;
    solder_status status = SOLDER_OK;
    for (int i = 0; i < info->stage_count && status == SOLDER_OK; i++)
        status = solder_cuda_start_stage(launch, info->stages[i], NULL, temporaries, NULL,
                                         &scratch_bytes);
    for (int slot = 0; slot < solder_temporary_count(info); slot++)
        bytes += solder_temporary_bytes(info, command, slot);
    if (status == SOLDER_OK && bytes + scratch_bytes > 0) {
        memory = (char *)solder_cuda_temporary(launch, bytes + scratch_bytes);
        status = memory ? SOLDER_OK : launch->error->status;
    }
    for (int slot = 0; memory && slot < solder_temporary_count(info); slot++) {
        temporaries[slot] = memory;
        memory += solder_temporary_bytes(info, command, slot);
    }
    for (int i = 0; i < info->stage_count && status == SOLDER_OK; i++) {
        status = solder_cuda_start_stage(launch, info->stages[i],
                                         functions->stages + (size_t)i * SOLDER_GPU_ALL_VARIANTS,
                                         temporaries, memory, &scratch_bytes);
        for (int k = 0; i == 0 && k < info->product_count && status == SOLDER_OK; k++)
            status = solder_cuda_start_product(launch, functions, k, temporaries);
    }
    return status;
}

#endif
