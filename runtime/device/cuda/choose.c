#include "runtime/device/cuda/choose.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/device/cuda/product.h"
#include "runtime/device/cuda/table.h"
#include "runtime/device/gpu/commands.h"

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

/* All of a host's kernels as one provider, which can only say what it accepts. */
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

static bool host_has(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)why;
    return solder_cuda_choose(self->context, call, NULL);
}

solder_status solder_cuda_check(const solder_plan *plan, const solder_cuda_host *host,
                                solder_error *error)
{
    HostKernels kernels;
    const solder_provider provider = {sizeof provider, &kernels, .accepts = host_has};
    const solder_status status = open_host(&kernels, host, error);
    return status == SOLDER_OK ? solder_gpu_check_plan(plan, &provider, "CUDA", error) : status;
}

static bool lacks_encode(HostKernels *kernels, const solder_plan *plan)
{
    const solder_provider provider = {sizeof provider, kernels, .accepts = host_has};
    solder_window windows[2];
    for (const solder_command *c = plan->commands.at; c < plan->commands.at + plan->commands.count;
         c++)
        if (c->kernel == SOLDER_KERNEL_ENCODE &&
            solder_gpu_check_command(c, &provider, "CUDA", windows, NULL) != SOLDER_OK)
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
