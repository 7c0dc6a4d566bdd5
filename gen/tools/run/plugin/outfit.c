#include "gen/tools/run/plugin/outfit.h"

#include "rules/kernels/kernels.h"

#include <dlfcn.h>

extern const solder_rules fusion_rules;
extern const solder_cpu_kernel fusion_cpu_kernels[];

/* The command compiled these files for itself, so they expect to find the runtime in the global
 * scope. An empty path gives `otherwise`. */
static const void *load(Board *board, const char *path, const char *symbol, const void *otherwise)
{
    if (!path[0])
        return otherwise;
    void *runtime = dlopen(board->module, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    void *handle = runtime ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    const void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        board_fault(board, "cannot load the compiled code: %s", dlerror());
    return found;
}

BoardRule *solder_outfit_rule(const Outfit *outfit, const char *name)
{
    size_t rule = 0;
    while (solder_rules_name(outfit->rules, rule) != name)
        rule++;
    return &outfit->board->rules[rule];
}

static bool is_library_rule(void *outfit, const char *rule)
{
    return solder_outfit_rule(outfit, rule)->is_the_librarys;
}

static bool record_refusal(const solder_provider *self, const solder_call *call, const char **why)
{
    BoardRule *rule = solder_outfit_rule(self->context, solder_command_rule(call->command));
    *(*why ? &rule->declined : &rule->lacks_kernel) = true;
    return false;
}

static void chain_providers(Outfit *outfit, const solder_cpu_kernel *users,
                            const solder_cpu_kernel *generated)
{
    const size_t size = sizeof(solder_provider);
    outfit->users = (solder_provider){size, .next = &outfit->generated};
    outfit->generated = (solder_provider){size, .next = &outfit->library.provider};
    outfit->recorder = (solder_provider){size, outfit, .accepts = record_refusal};
    solder_provide_cpu_table(&outfit->users, users);
    solder_provide_cpu_table(&outfit->generated, generated);
    provide_library(&outfit->library, solder_library_kernels, is_library_rule, outfit);
    outfit->library.provider.next = &outfit->recorder;
}

bool solder_outfit_load(Outfit *outfit, Board *board)
{
    *outfit = (Outfit){.board = board,
                       .rules = load(board, board->rules_file, "fusion_rules", &fusion_rules)};
    const solder_cpu_kernel *generated = load(board, board->written_file, "fusion_cpu_kernels",
                                              board->rules_file[0] ? NULL : fusion_cpu_kernels);
    const solder_cpu_kernel *users = load(board, board->kernels_file, "solder_kernels", NULL);
    chain_providers(outfit, users, generated);
    return outfit->rules && (generated || !board->written_file[0]) &&
           (users || !board->kernels_file[0]) &&
           solder_accept_ggml(board, solder_rules_dialect(outfit->rules), &outfit->abi);
}
