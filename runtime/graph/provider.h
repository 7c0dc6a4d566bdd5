/* How the planner and the devices call providers. */
#ifndef SOLDER_GRAPH_PROVIDER_H
#define SOLDER_GRAPH_PROVIDER_H

#include "runtime/graph/plan.h"

#include <solder/provider.h>

/* Refuses a chain in which a provider has no size or no `accepts`. Accepts NULL. */
solder_status solder_provider_check(const solder_provider *first, solder_error *error);

/* A binding's type, sizes and strides, with no data. */
solder_window solder_binding_window(const solder_plan *plan, const solder_binding *binding);

/* One command's kernel, ready to enqueue. All zeros is none. */
typedef struct {
    const solder_provider *provider;
    solder_prepared prepared;
} ReadyKernel;

/* `provider` must have accepted the call. On failure `*kernel` is none. `error` may be NULL. */
solder_status solder_kernel_prepare(ReadyKernel *kernel, const solder_provider *provider,
                                    const solder_call *call, solder_error *error);

/* Accepts none. */
void solder_kernel_release(ReadyKernel *kernel);

static inline int solder_kernel_enqueue(const ReadyKernel *kernel, const solder_call *call,
                                        size_t block, size_t blocks, const void *launch)
{
    const solder_dispatch dispatch = {.size = sizeof dispatch,
                                      .call = call,
                                      .state = kernel->prepared.state,
                                      .block = block,
                                      .blocks = blocks,
                                      .launch = launch};
    return kernel->provider->enqueue(kernel->provider, &dispatch);
}

#endif
