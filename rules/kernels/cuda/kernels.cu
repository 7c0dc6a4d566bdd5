#include "rules/kernels/cuda/kernels.h"

#include "rules/kernels/cuda/command.cuh"

#include <string.h>

using namespace solder_library;

#define NAME_OF(name) #name,
#define START_OF(name) start_##name,
#define NAME_OF_ALIAS(alias, name) NAME_OF(alias)
#define START_OF_ALIAS(alias, name) START_OF(name)

const char *const solder_cuda_library_names[] = {EACH_KERNEL(NAME_OF)
                                                     EACH_ALIAS(NAME_OF_ALIAS) nullptr};
static void (*const STARTS[])(Command &) = {EACH_KERNEL(START_OF) EACH_ALIAS(START_OF_ALIAS)};

/* So no kernel meets an axis of length 0, or counts a tensor's elements past 32 bits. */
static bool require_usual_sizes(Command &command)
{
    const solder_call *call = command.call;
    for (size_t i = 0; i < solder_command_binding_count(call->command); i++) {
        const int64_t count = window_count(&call->windows[i]);
        command.require(count > 0, "a tensor is empty");
        command.require(count <= INT32_MAX / 2, "a tensor is too large");
    }
    return !command.objection;
}

/* Returns whether there is a kernel of the command's name. */
static bool carry_out(Command &command)
{
    const char *name = solder_command_kernel_name(command.call->command);
    for (size_t i = 0; solder_cuda_library_names[i]; i++)
        if (strcmp(solder_cuda_library_names[i], name) == 0) {
            if (require_usual_sizes(command))
                STARTS[i](command);
            return true;
        }
    return false;
}

static bool accepts(const solder_provider *, const solder_call *call, const char **why)
{
    Command command = {call, nullptr, nullptr, SOLDER_OK};
    const bool is_known = carry_out(command);
    if (command.objection)
        *why = command.objection;
    return is_known && !command.objection;
}

static int enqueue(const solder_provider *, const solder_dispatch *dispatch)
{
    Command command = {dispatch->call, (const solder_cuda_launch *)dispatch->launch, nullptr,
                       SOLDER_OK};
    return carry_out(command) && !command.objection ? command.status : SOLDER_INVALID;
}

void solder_provide_cuda_library(solder_provider *provider)
{
    provider->context = nullptr;
    provider->accepts = accepts;
    provider->prepare = nullptr;
    provider->enqueue = enqueue;
    provider->release = nullptr;
}
