#include "gen/tools/run/plugin/cuda/kernels.h"

#include "gen/generate.h"
#include "gen/kernel/specialize.h"
#include "gen/tools/compile/plugin/cuda/specializer.h"
#include "gen/tools/run/rule_paths.h"
#include "rules/kernels/cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

/* These last as long as the process. */
static Arena arena = {.exhausted = abort};
static KernelList kernels;
static solder_provider *specializer;
static LibraryProvider library;

/* The built-in rules are linked, and their installed sources speak for them. */
static bool have_same_names(const solder_rules *rules, const Program *program)
{
    bool same = program->rules.count == solder_rules_count(rules);
    for (size_t i = 0; same && i < program->rules.count; i++)
        same = strcmp(program->rules.at[i]->syntax->name.text, solder_rules_name(rules, i)) == 0;
    return same;
}

static bool accepts_if_fast(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)self;
    return gpu_accepts_if_fast(&kernels, call, why);
}

const solder_provider *solder_open_cuda_kernels(const LoadedRules *loaded,
                                                const solder_provider *last, solder_error *error)
{
    Diagnostics diagnostics = {.arena = &arena};
    const Library *sources = load_shared_rules(&diagnostics, loaded->shared);
    const Program *program = sources ? check_rules(&diagnostics, sources) : NULL;
    if (diagnostics.errors == 0)
        kernels = compose_kernels(&diagnostics, program, DEFAULT_PREFIX);
    if (!program || diagnostics.errors > 0 || !have_same_names(loaded->rules, program)) {
        solder_fail(error, SOLDER_FAILED, "cannot read the rules again, to write kernels: %s",
                    diagnostics.errors > 0 ? diagnostics.all.at[0].message
                                           : "the installed ones are not the built-in ones");
        return NULL;
    }
    solder_provider written = {.size = sizeof written};
    solder_provide_cuda_library(&written);
    provide_library_from(&library, &written, loaded->library.is_library_rule,
                         loaded->library.context);
    library.provider.next = last;
    specializer = solder_cuda_specializer(&arena, &kernels);
    specializer->next = &library.provider;
    if (!loaded->shared->force)
        specializer->accepts = accepts_if_fast;
    return specializer;
}

solder_status solder_finish_cuda_kernel(const ReadyKernel *kernel, solder_error *error)
{
    return kernel->provider == specializer
               ? solder_cuda_specializer_finish(specializer, kernel->prepared.state, error)
               : SOLDER_OK;
}
