#include "gen/tools/exec/cpu/library.h"

/* The rule comes first, since a kernel's `split` may read only the arguments of its own. */
static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const LibraryProvider *library = (const LibraryProvider *)self;
    const char *rule = solder_command_rule(call->command);
    const bool suits = solder_command_kernel(call->command) == SOLDER_KERNEL_ENCODE ||
                       (rule && library->is_library_rule(library->context, rule));
    return suits && library->table.accepts(&library->table, call, why);
}

void provide_library_from(LibraryProvider *library, const solder_provider *kernels,
                          IsLibraryRule *is_library_rule, void *context)
{
    *library = (LibraryProvider){*kernels, *kernels, is_library_rule, context};
    library->provider.accepts = accepts;
}

void provide_library(LibraryProvider *library, const solder_cpu_kernel *rows,
                     IsLibraryRule *is_library_rule, void *context)
{
    solder_provider table = {.size = sizeof table};
    solder_provide_cpu_table(&table, rows);
    provide_library_from(library, &table, is_library_rule, context);
}
