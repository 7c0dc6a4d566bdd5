#include "runtime/graph/provider.h"

#include "runtime/base/error.h"

solder_status solder_provider_check(const solder_provider *first, solder_error *error)
{
    const size_t least = offsetof(solder_provider, release) + sizeof first->release;
    for (const solder_provider *provider = first; provider; provider = provider->next) {
        if (provider->size < least)
            return solder_fail(error, SOLDER_INVALID, "solder_provider.size is not set");
        if (!provider->accepts)
            return solder_fail(error, SOLDER_INVALID, "solder_provider.accepts is not set");
    }
    return SOLDER_OK;
}

const solder_provider *solder_provider_find(const solder_provider *first, const solder_call *call,
                                            const char **why)
{
    const char *reason = NULL;
    const solder_provider *provider = first;
    while (provider && !provider->accepts(provider, call, &reason))
        provider = provider->next;
    if (why)
        *why = provider ? NULL : reason;
    return provider;
}

solder_window solder_binding_window(const solder_plan *plan, const solder_binding *binding)
{
    if (binding->tensor == SOLDER_NONE) {
        const PlanScratch *scratch = &plan->scratch.at[binding->scratch];
        return (solder_window){NULL, scratch->ne, scratch->nb, SOLDER_MAX_RANK, scratch->type};
    }
    const solder_tensor *tensor = &plan->graph->tensors.at[binding->tensor];
    return (solder_window){NULL, tensor->ne, tensor->nb, SOLDER_MAX_RANK, tensor->type};
}

solder_status solder_kernel_prepare(ReadyKernel *kernel, const solder_provider *provider,
                                    const solder_call *call, solder_error *error)
{
    *kernel = (ReadyKernel){0};
    if (!provider->enqueue)
        return solder_fail(error, SOLDER_INVALID, "solder_provider.enqueue is not set");
    solder_prepared prepared = {.size = sizeof prepared, .blocks = 1};
    solder_error cause = {SOLDER_FAILED, "its provider cannot prepare it"};
    const solder_status status =
        provider->prepare ? provider->prepare(provider, call, &prepared, &cause) : SOLDER_OK;
    if (status != SOLDER_OK)
        return solder_fail(error, status, "%s", cause.message);
    prepared.blocks = prepared.blocks > 0 ? prepared.blocks : 1;
    *kernel = (ReadyKernel){provider, prepared};
    return SOLDER_OK;
}

void solder_kernel_release(ReadyKernel *kernel)
{
    if (kernel->provider && kernel->provider->release)
        kernel->provider->release(kernel->provider, kernel->prepared.state);
    kernel->provider = NULL;
}
