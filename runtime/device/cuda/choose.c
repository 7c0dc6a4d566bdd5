#include "runtime/device/cuda/choose.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/device/cuda/product.h"
#include "runtime/device/cuda/table.h"

#include <stdio.h>

void solder_cuda_open_kernels(HostKernels *kernels, const solder_cuda_host *host)
{
    static const solder_cuda_kernel *const cublas[] = {solder_cuda_products, NULL};
    const solder_provider blank = {.size = sizeof blank};
    *kernels = (HostKernels){host->provider, blank, blank, blank};
    solder_provide_cuda_tables(&kernels->tables, host->tables);
    solder_provide_cuda_tables(&kernels->cublas, cublas);
    solder_provide_cuda_row(&kernels->fallback, host->fallback);
    kernels->cublas.next = &kernels->fallback;
}

const solder_provider *solder_cuda_choose(const HostKernels *kernels, const solder_call *call,
                                          const char **why)
{
    const solder_provider *found = solder_provider_find(kernels->own, call, why);
    if (!found)
        found = solder_provider_find(&kernels->tables, call, why && !*why ? why : NULL);
    if (!found && call->command->kernel == SOLDER_KERNEL_NODE)
        found = solder_provider_find(&kernels->cublas, call, NULL);
    return found;
}

static solder_status open_host(HostKernels *kernels, const solder_cuda_host *host,
                               solder_error *error)
{
    solder_cuda_host widened;
    host = SOLDER_WIDEN(solder_cuda_host, host, stepped, &widened);
    if (!host) {
        solder_fail(error, SOLDER_INVALID, "solder_cuda_host.size is not set");
        return SOLDER_INVALID;
    }
    solder_cuda_open_kernels(kernels, host);
    return solder_provider_check(host->provider, error);
}

/* ---- Checking a plan ---- */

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

static solder_status check_command(const HostKernels *kernels, const solder_plan *plan,
                                   size_t index, solder_window *windows, solder_error *error)
{
    const solder_command *command = &plan->commands.at[index];
    for (size_t i = 0; i < command->bindings.count; i++)
        windows[i] = solder_binding_window(plan, solder_command_binding(command, i));
    const solder_call call = {sizeof call, command, windows, .workers = 1};
    if (solder_cuda_choose(kernels, &call, NULL))
        return SOLDER_OK;
    char types[sizeof error->message / 2];
    list_types(&call, types, sizeof types);
    const solder_id node = solder_command_node_id(command);
    return solder_fail(error, SOLDER_INVALID,
                       "command %zu, for tensor %d (%s): there is no CUDA kernel for %s(%s)", index,
                       node, plan->graph->details.at[node].name, command->kernel_name, types);
}

solder_status solder_cuda_check(const solder_plan *plan, const solder_cuda_host *host,
                                solder_error *error)
{
    HostKernels kernels;
    solder_status status = open_host(&kernels, host, error);
    if (status != SOLDER_OK)
        return status;
    Pool pool = solder_pool(&plan->pool.allocator);
    solder_window *windows = solder_pool_alloc(&pool, plan->bindings.count, sizeof *windows);
    if (!windows)
        return solder_fail_memory(error);
    for (size_t i = 0; i < plan->commands.count && status == SOLDER_OK; i++)
        status = check_command(&kernels, plan, i, windows, error);
    solder_pool_release(&pool);
    return status;
}

/* ---- Planning ---- */

typedef struct {
    HostKernels kernels;
    bool assumes_encode;
} Selector;

static bool host_accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const Selector *selector = self->context;
    return (selector->assumes_encode && call->command->kernel == SOLDER_KERNEL_ENCODE) ||
           solder_cuda_choose(&selector->kernels, call, why);
}

static bool lacks_encode(const HostKernels *kernels, const solder_plan *plan)
{
    solder_window windows[2];
    for (size_t i = 0; i < plan->commands.count; i++)
        if (plan->commands.at[i].kernel == SOLDER_KERNEL_ENCODE &&
            check_command(kernels, plan, i, windows, NULL) != SOLDER_OK)
            return true;
    return false;
}

/* A host whose own kernels write every second encoding needs no `encode`, but only the finished
 * plan shows whether they do. */
solder_status solder_cuda_plan(solder_planner *planner, const solder_graph *graph,
                               const solder_plan_options *options, const solder_cuda_host *host,
                               solder_plan **plan, solder_error *error)
{
    *plan = NULL;
    Selector selector = {.assumes_encode = true};
    solder_status status = open_host(&selector.kernels, host, error);
    if (status != SOLDER_OK)
        return status;
    solder_plan_options asking = {.size = sizeof asking};
    options = options ? SOLDER_WIDEN(solder_plan_options, options, observer, &asking) : &asking;
    if (!options)
        return solder_fail(error, SOLDER_INVALID, "solder_plan_options.size is not set");
    const solder_provider provider = {sizeof provider, &selector, .accepts = host_accepts};
    asking = *options;
    asking.size = sizeof asking;
    asking.provider = &provider;

    status = solder_planner_plan(planner, graph, &asking, plan, error);
    if (status != SOLDER_OK || !lacks_encode(&selector.kernels, *plan))
        return status;
    solder_plan_destroy(*plan);
    selector.assumes_encode = false;
    return solder_planner_plan(planner, graph, &asking, plan, error);
}
