/* What the kernel of a single op asks about its node. */
#include "runtime/graph/plan.h"

#include <solder/cuda_layout.h>

static const solder_tensor *tensor_of(const solder_command *command, solder_id id)
{
    return &command->plan->graph->tensors.at[id];
}

void solder_cuda_formats(const solder_command *command, solder_type *formats)
{
    static const char *const names[] = {"f32", "f16", "bf16", "i32", "i64"};
    for (int format = SOLDER_F32; format <= SOLDER_I64; format++)
        formats[format] = solder_dialect_find_type(command->plan->graph->dialect, names[format]);
}

bool solder_cuda_node_fits(const solder_command *command, uint32_t slots, uint32_t indices)
{
    solder_type formats[SOLDER_I64 + 1];
    solder_cuda_formats(command, formats);
    bool fits = command->kernel == SOLDER_KERNEL_NODE &&
                (tensor_of(command, solder_command_node_id(command))->param_mask & ~slots) == 0;
    for (size_t i = 0; i < command->bindings.count && fits; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_type type = tensor_of(command, binding->tensor)->type;
        const solder_format format = solder_format_of(formats, type);
        const bool is_index = format == SOLDER_I32 || format == SOLDER_I64;
        fits = type != SOLDER_TYPE_UNKNOWN &&
               (indices >> binding->parameter->index & 1 ? is_index : format <= SOLDER_BF16);
    }
    return fits;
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
