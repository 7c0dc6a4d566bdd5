#include "gen/tools/exec/interpreter/kernels.h"

#include "gen/kernel/interpreter/interpret.h"

#include <stdlib.h>

typedef struct {
    solder_provider provider;
    const KernelList *kernels;
    bool specialized;
} Interpreter;

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const Interpreter *interpreter = self->context;
    return gpu_accepts(interpreter->kernels, call, why);
}

static int enqueue(const solder_provider *self, const solder_dispatch *dispatch)
{
    const Interpreter *interpreter = self->context;
    const solder_call *call = dispatch->call;
    Arena arena = {.exhausted = abort};
    const GpuOptions options = {interpreter->specialized,
                                .device = {3, 227 << 10, !portable_path_is_asked_for()}};
    const char *fault = interpret_call(&arena, find_kernel(interpreter->kernels, call->command),
                                       call, options, NULL);
    if (fault && fault != BAD_INDEX)
        fprintf(stderr, "solder: in the kernel %s, %s\n", solder_command_kernel_name(call->command),
                fault);
    const int status = !fault ? SOLDER_OK : fault == BAD_INDEX ? SOLDER_INVALID : SOLDER_FAILED;
    arena_release(&arena);
    return status;
}

bool add_interpreted_kernels(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    if (sources->user_file) {
        report_error(diagnostics, NOWHERE,
                     "the interpreter runs only generated kernels, not those of %s",
                     sources->user_file);
        return false;
    }
    const Generated *rules = kernel_set_rules(diagnostics, set);
    if (!rules)
        return false;
    Interpreter *interpreter = NEW(set->arena, Interpreter);
    *interpreter = (Interpreter){{.context = interpreter, .accepts = accepts, .enqueue = enqueue},
                                 &rules->kernel_irs,
                                 sources->specialized};
    kernel_set_add(set, &interpreter->provider);
    for (size_t i = 0; i < rules->kernel_irs.count; i++)
        APPEND(set->arena, &set->names, rules->kernel_irs.at[i]->name);
    return true;
}
