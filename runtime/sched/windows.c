#include "runtime/sched/windows.h"

#include "runtime/base/error.h"
#include "runtime/graph/provider.h"

typedef struct {
    const Windows *windows;
    const solder_plan *plan;
    const Storages *host;
    solder_error *error;
} WindowFinder;

static char *find_storage(const WindowFinder *s, solder_id base)
{
    char **storage = &s->windows->storages[base];
    if (*storage)
        return *storage;
    if (s->plan->arena_offsets && s->plan->arena_offsets[base] != NO_OFFSET)
        *storage = s->host->arena + s->plan->arena_offsets[base];
    else if (s->host->locate)
        *storage = s->host->locate(s->host->context, base);
    return *storage;
}

static solder_status bind_tensor(const WindowFinder *s, size_t index, const solder_binding *binding,
                                 solder_window *window)
{
    const solder_graph *graph = s->plan->graph;
    const solder_tensor *tensor = &graph->tensors.at[binding->tensor];
    char *storage = find_storage(s, tensor->base);
    if (!storage && tensor->bytes > 0)
        return solder_fail(
            s->error, SOLDER_INVALID,
            "command %zu (%s) binding %s: the host has no address for tensor %d (%s)", index,
            s->plan->commands.at[index].kernel_name, binding->parameter->name, tensor->base,
            graph->details.at[tensor->base].name);
    window->data = storage ? storage + tensor->offset : NULL;
    return SOLDER_OK;
}

static solder_status bind_scratch(const WindowFinder *s, size_t index,
                                  const solder_binding *binding, solder_window *window)
{
    const PlanScratch *scratch = &s->plan->scratch.at[binding->scratch];
    if (scratch->offset == NO_OFFSET)
        return solder_fail(s->error, SOLDER_INVALID,
                           "command %zu (%s) binding %s: scratch has no address until "
                           "solder_plan_assign_memory() is called",
                           index, s->plan->commands.at[index].kernel_name,
                           binding->parameter->name);
    window->data = s->host->arena + scratch->offset;
    return SOLDER_OK;
}

solder_status solder_windows_find(Windows *windows, const solder_plan *plan,
                                  const Storages *storages, Pool *pool, solder_error *error)
{
    windows->at = solder_pool_alloc(pool, plan->bindings.count, sizeof *windows->at);
    windows->storages = solder_pool_zeroed(pool, plan->graph->tensors.count, sizeof(char *));
    if (!windows->at || !windows->storages)
        return solder_fail_memory(error);
    const WindowFinder finder = {windows, plan, storages, error};
    solder_status status = SOLDER_OK;
    for (size_t index = 0; index < plan->commands.count; index++) {
        const Range bindings = plan->commands.at[index].bindings;
        for (size_t i = bindings.first; i < bindings.first + bindings.count && status == SOLDER_OK;
             i++) {
            const solder_binding *binding = &plan->bindings.at[i];
            windows->at[i] = solder_binding_window(plan, binding);
            status = (binding->tensor == SOLDER_NONE ? bind_scratch : bind_tensor)(
                &finder, index, binding, &windows->at[i]);
        }
    }
    return status;
}

void *solder_windows_data(const Windows *windows, const solder_plan *plan, solder_id tensor)
{
    const solder_tensor *window = &plan->graph->tensors.at[tensor];
    char *storage = windows->storages[window->base];
    return storage ? storage + window->offset : NULL;
}
