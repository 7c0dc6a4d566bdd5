/* The kernels that a set of rules can run with on one device, as a chain of providers. */
#ifndef GEN_TOOLS_EXEC_KERNELS_H
#define GEN_TOOLS_EXEC_KERNELS_H

#include "gen/generate.h"
#include "gen/tools/exec/meaning.h"
#include "gen/tools/exec/plugin/exec.h"
#include "gen/tools/system/process.h"

#include <solder/planner.h>

typedef struct {
    const ExecModule *module;   /* has the built-in rules' kernels */
    const Generated *generated; /* the rules; NULL for the built-in ones */
    const char *user_file;      /* defines a table for the device; may be NULL */
    const char *ggml;           /* the prefix whose headers it gets; NULL for the build's own */
    bool specialized;           /* a GPU's generated kernels are written anew for each match */
} KernelSources;

typedef struct {
    const char *name;
    bool is_the_librarys;
} JudgedRule;

/* It must not move once it is open. */
typedef struct {
    Arena *arena;
    const ExecModule *module;
    const solder_provider *provider; /* the chain */
    solder_provider *last;           /* of those that were added */
    solder_provider recorder;        /* ends the chain, and fills in the next three */
    WordList lacking, declined;      /* rules that lost a match for want of a kernel, or to one */
    const char *why_declined;        /* the last reason that a kernel gave */

    /* The names of the kernels, for telling which rules have none without planning. */
    WordList names;
    WordList library_names; /* these suit only the library's own rules */

    const Generated *generated, *library;
    const Program *checked; /* `generated`, before its kernels added to its commands */
    LibraryVersions versions;
    LIST(JudgedRule) judged;
    void *written_module, *user_module; /* dlopen() handles of what was compiled, or NULL */
    ExecOwnMemory *own_memory;          /* of the user's file, if there is one */
} KernelSet;

/* Adds a device's providers and their kernels' names to a set, with the user's first. Returns false
 * after reporting a fault. */
typedef bool AddKernels(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set);

/* Returns false after reporting a fault. */
bool kernel_set_open(Diagnostics *diagnostics, AddKernels *add_kernels,
                     const KernelSources *sources, KernelSet *set);

/* Puts a provider, which must last as long as the set, after those that it has. Sets its `size`. */
void kernel_set_add(KernelSet *set, solder_provider *provider);

/* What to plan a graph with: the chain, or NULL if the graph has a type that the loaded ggml lacks.
 * A kernel may ask ggml about any type that it is shown, and such a graph is refused when it runs.
 */
const solder_provider *kernel_set_provider_for(const KernelSet *set, const solder_graph *graph);

/* The set's rules, or the built-in ones from their sources. NULL after reporting a fault. */
const Generated *kernel_set_rules(Diagnostics *diagnostics, KernelSet *set);

/* Whether the library has a rule of that name and meaning, so that its kernels suit this one. */
bool kernel_set_is_the_librarys(KernelSet *set, const char *rule);

/* Whether other rules stack on the library, and this one is the library's. Its generated CPU
 * kernels were built with Solder, and need not be compiled again. */
bool kernel_set_is_linked(KernelSet *set, const char *rule);

/* Whether there is a kernel of that name that does what the rule means by it. */
bool kernel_set_serves(KernelSet *set, const char *rule, const char *kernel);

#endif
