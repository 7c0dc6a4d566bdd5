#include "runtime/device/gpu/commands.h"

#include "runtime/base/error.h"

#include <solder/port.h>
#include <stdio.h>

void solder_gpu_formats(const solder_command *command, solder_type *formats)
{
    static const char *const names[] = {"f32", "f16", "bf16", "i32", "i64"};
    for (int format = SOLDER_F32; format <= SOLDER_I64; format++)
        formats[format] = solder_dialect_find_type(command->plan->graph->dialect, names[format]);
}

bool solder_gpu_node_fits(const solder_command *command, uint32_t slots, uint32_t indices,
                          uint32_t others)
{
    const solder_tensor *tensors = command->plan->graph->tensors.at;
    solder_type formats[SOLDER_I64 + 1];
    solder_gpu_formats(command, formats);
    bool fits = command->kernel == SOLDER_KERNEL_NODE &&
                (tensors[solder_command_node_id(command)].param_mask & ~slots) == 0;
    for (size_t i = 0; i < command->bindings.count && fits; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_type type = tensors[binding->tensor].type;
        const solder_format format = solder_format_of(formats, type);
        const uint32_t operand = 1U << binding->parameter->index;
        const bool is_index = format == SOLDER_I32 || format == SOLDER_I64;
        fits = type != SOLDER_TYPE_UNKNOWN &&
               (others & operand || (indices & operand ? is_index : format <= SOLDER_BF16));
    }
    return fits;
}

/* "w: q4_K, x: f32, out: f32" */
static void list_types(const solder_call *call, char *text, size_t size)
{
    const solder_command *command = call->command;
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; i < command->bindings.count && length < size; i++)
        length += (size_t)snprintf(
            text + length, size - length, "%s%s: %s", i > 0 ? ", " : "",
            solder_command_binding(command, i)->parameter->name,
            solder_dialect_type_name(command->plan->graph->dialect, call->windows[i].type));
}

solder_status solder_gpu_check_command(const solder_command *command, const solder_provider *first,
                                       const char *api, solder_window *windows, solder_error *error)
{
    const solder_plan *plan = command->plan;
    for (size_t i = 0; i < command->bindings.count; i++)
        windows[i] = solder_binding_window(plan, solder_command_binding(command, i));
    const solder_call call = {sizeof call, command, windows, .workers = 1};
    const char *why;
    if (solder_provider_find(first, &call, &why))
        return SOLDER_OK;
    char types[sizeof error->message / 2];
    list_types(&call, types, sizeof types);
    const solder_id node = solder_command_node_id(command);
    return solder_fail(error, SOLDER_INVALID,
                       "command %td, for tensor %d (%s): there is no %s kernel for %s(%s)%s%s",
                       command - plan->commands.at, node, plan->graph->details.at[node].name, api,
                       command->kernel_name, types, why ? ": " : "", why ? why : "");
}

solder_status solder_gpu_check_plan(const solder_plan *plan, const solder_provider *first,
                                    const char *api, solder_error *error)
{
    Pool pool = solder_pool(&plan->pool.allocator);
    solder_window *windows = solder_pool_alloc(&pool, plan->bindings.count, sizeof *windows);
    if (!windows)
        return solder_fail_memory(error);
    solder_status status = SOLDER_OK;
    for (size_t i = 0; i < plan->commands.count && status == SOLDER_OK; i++)
        status = solder_gpu_check_command(&plan->commands.at[i], first, api, windows, error);
    solder_pool_release(&pool);
    return status;
}

solder_status solder_gpu_blame(const solder_plan *plan, size_t command, solder_error *error)
{
    const solder_error cause = *error;
    return solder_fail(error, cause.status, "command %zu (%s): %s", command,
                       plan->commands.at[command].kernel_name, cause.message);
}
