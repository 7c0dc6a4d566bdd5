#include "runtime/preload/run/outfit.h"

#include "rules/kernels/kernels.h"

#include <dlfcn.h>
#include <string.h>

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

bool solder_outfit_load(Outfit *outfit, Board *board)
{
    *outfit = (Outfit){
        .board = board,
        .rules = load(board, board->rules_file, "fusion_rules", &fusion_rules),
        .written = load(board, board->written_file, "fusion_cpu_kernels",
                        board->rules_file[0] ? NULL : fusion_cpu_kernels),
        .users = load(board, board->kernels_file, "solder_kernels", NULL),
    };
    return outfit->rules && (outfit->written || !board->written_file[0]) &&
           (outfit->users || !board->kernels_file[0]) &&
           solder_accept_ggml(board, solder_rules_dialect(outfit->rules), &outfit->abi);
}

BoardRule *solder_outfit_rule(const Outfit *outfit, const solder_command *command)
{
    const char *name =
        solder_plan_group_rule(solder_command_plan(command), solder_command_group(command));
    size_t rule = 0;
    while (solder_rules_name(outfit->rules, rule) != name)
        rule++;
    return &outfit->board->rules[rule];
}

static const solder_cpu_kernel *find_row(const solder_cpu_kernel *rows, const char *name)
{
    for (; rows && rows->name; rows++)
        if (strcmp(rows->name, name) == 0)
            return rows;
    return NULL;
}

const solder_cpu_kernel *solder_outfit_kernel(const Outfit *outfit, const solder_command *command)
{
    const char *name = solder_command_kernel_name(command);
    const solder_cpu_kernel *row = find_row(outfit->users, name);
    row = row ? row : find_row(outfit->written, name);
    if (row || (solder_command_kernel(command) != SOLDER_KERNEL_ENCODE &&
                !solder_outfit_rule(outfit, command)->is_the_librarys))
        return row;
    return find_row(solder_library_kernels, name);
}
