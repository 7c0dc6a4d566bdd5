/* The library's hand-written kernels as a provider. Each reads its arguments as the library's rule
 * passes them, so it suits no other rule, whatever its name; only `encode` suits any. The plug-in
 * of `solder run` links this too. */
#ifndef GEN_TOOLS_EXEC_CPU_LIBRARY_H
#define GEN_TOOLS_EXEC_CPU_LIBRARY_H

#include <solder/provider.h>

typedef bool IsLibraryRule(void *context, const char *rule);

typedef struct {
    solder_provider provider; /* first, so that a pointer to it leads back here */
    solder_provider table;
    IsLibraryRule *is_library_rule;
    void *context;
} LibraryProvider;

void provide_library(LibraryProvider *library, const solder_cpu_kernel *rows,
                     IsLibraryRule *is_library_rule, void *context);

/* The same around `kernels`, which is copied: the library's provider for another device. */
void provide_library_from(LibraryProvider *library, const solder_provider *kernels,
                          IsLibraryRule *is_library_rule, void *context);

#endif
