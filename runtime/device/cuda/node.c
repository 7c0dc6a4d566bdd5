/* What the kernel of a single op asks about its node. */
#include "runtime/device/gpu/commands.h"

#include <solder/cuda_layout.h>

static const solder_tensor *tensor_of(const solder_command *command, solder_id id)
{
    return &command->plan->graph->tensors.at[id];
}

void solder_cuda_formats(const solder_command *command, solder_type *formats)
{
    solder_gpu_formats(command, formats);
}

bool solder_cuda_node_fits(const solder_command *command, uint32_t slots, uint32_t indices)
{
    return solder_gpu_node_fits(command, slots, indices, 0);
}

double solder_cuda_node_param(const solder_command *command, uint32_t slot, bool is_float,
                              uint32_t since, double otherwise)
{
    if (command->plan->graph->release < since)
        return otherwise;
    const solder_tensor *node = tensor_of(command, solder_command_node_id(command));
    const int32_t bits = node->param_mask >> slot & 1 ? node->params[slot] : 0;
    float real;
    memcpy(&real, &bits, sizeof real);
    return is_float ? (double)real : (double)bits;
}

bool solder_cuda_node_has(const solder_command *command, size_t operand)
{
    size_t count;
    solder_command_find(command, operand, &count);
    return count > 0;
}
