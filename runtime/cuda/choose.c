#include "runtime/cuda/choose.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/cuda/product.h"
#include "runtime/graph/plan.h"

#include <stdio.h>

static bool takes(const solder_cuda_kernel *kernel, const solder_command *command)
{
    return kernel && kernel->launch && (!kernel->accepts || kernel->accepts(command));
}

static const solder_cuda_kernel *search(const solder_cuda_kernel *row,
                                        const solder_command *command)
{
    for (; row->name; row++)
        if (strcmp(row->name, command->kernel_name) == 0 && takes(row, command))
            return row;
    return NULL;
}

const solder_cuda_kernel *solder_cuda_choose(const solder_cuda_host *host,
                                             const solder_command *command)
{
    const solder_cuda_kernel *found = NULL;
    for (size_t i = 0; !found && host->tables && host->tables[i]; i++)
        found = search(host->tables[i], command);
    if (found || command->kernel != SOLDER_KERNEL_NODE)
        return found;
    found = search(solder_cuda_products, command);
    return found || !takes(host->fallback, command) ? found : host->fallback;
}

/* "w: q4_K, x: f32, out: f32" */
static void list_types(const solder_command *command, char *text, size_t size)
{
    const solder_graph *graph = command->plan->graph;
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; i < command->bindings.count && length < size; i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_type type = binding->tensor == SOLDER_NONE
                                     ? command->plan->scratch.at[binding->scratch].type
                                     : graph->tensors.at[binding->tensor].type;
        length += (size_t)snprintf(text + length, size - length, "%s%s: %s", i > 0 ? ", " : "",
                                   binding->parameter->name,
                                   solder_dialect_type_name(graph->dialect, type));
    }
}

solder_status solder_cuda_check(const solder_plan *plan, const solder_cuda_host *host,
                                solder_error *error)
{
    solder_cuda_host widened;
    host = SOLDER_WIDEN(solder_cuda_host, host, stepped, &widened);
    if (!host)
        return solder_fail(error, SOLDER_INVALID, "solder_cuda_host.size is not set");
    for (size_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        if (solder_cuda_choose(host, command))
            continue;
        char types[sizeof error->message / 2];
        list_types(command, types, sizeof types);
        const solder_id node = solder_command_node_id(command);
        return solder_fail(error, SOLDER_INVALID,
                           "command %zu, for tensor %d (%s): there is no CUDA kernel for %s(%s)", i,
                           node, plan->graph->details.at[node].name, command->kernel_name, types);
    }
    return SOLDER_OK;
}

/* Returns whether it has switched off any rule. */
static bool stand_aside(solder_planner *planner, const solder_plan *plan,
                        const solder_cuda_host *host)
{
    bool any = false;
    for (size_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        const char *rule = plan->groups.at[command->group].rule;
        if (rule && !solder_cuda_choose(host, command))
            any |= solder_planner_enable(planner, rule, false);
    }
    return any;
}

solder_status solder_cuda_plan(solder_planner *planner, const solder_graph *graph,
                               const solder_plan_options *options, const solder_cuda_host *host,
                               solder_plan **plan, solder_error *error)
{
    *plan = NULL;
    solder_cuda_host widened;
    host = SOLDER_WIDEN(solder_cuda_host, host, stepped, &widened);
    if (!host)
        return solder_fail(error, SOLDER_INVALID, "solder_cuda_host.size is not set");
    solder_status status;
    while ((status = solder_planner_plan(planner, graph, options, plan, error)) == SOLDER_OK &&
           stand_aside(planner, *plan, host))
        solder_plan_destroy(*plan);
    return status;
}
