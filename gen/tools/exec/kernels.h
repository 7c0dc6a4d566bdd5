/* The kernels that a set of rules can run with. */
#ifndef GEN_TOOLS_EXEC_KERNELS_H
#define GEN_TOOLS_EXEC_KERNELS_H

#include "gen/tools/exec/cuda.h"
#include "gen/tools/exec/meaning.h"
#include "gen/tools/process.h"
#include "runtime/ggml/exec/exec.h"

#include <solder/planner.h>

typedef struct {
    const ExecModule *module;   /* has the built-in rules' kernels */
    const Generated *generated; /* the rules; NULL for the built-in ones */
    const char *user_file;      /* defines `solder_kernels`; may be NULL */
    bool hurried;               /* compiling quickly matters more than running quickly */
    bool cuda;                  /* then `user_file` defines `solder_cuda_kernels` */
    const char
        *ggml; /* the prefix whose headers it gets, if not the one that Solder was built with */
} KernelSources;

typedef struct {
    const char *name;
    bool is_the_librarys;
} JudgedRule;

typedef struct {
    Arena *arena;
    LIST(solder_cpu_kernel) table; /* the first row of a name wins */
    size_t library_start;          /* the rows from here on suit only the library's own rules */
    const Generated *generated, *library;
    LibraryVersions versions;
    LIST(JudgedRule) judged;
    void *written_module, *user_module; /* dlopen() handles of what was compiled, or NULL */
    CudaTables cuda_tables;             /* for CUDA, in place of `table` */
} KernelSet;

/* The user's kernels come before all others. Returns false after reporting a fault. */
bool kernel_set_open(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set);

/* Whether the library has a rule of that name and meaning, so that its kernels suit this one. */
bool kernel_set_is_the_librarys(KernelSet *set, const char *rule);

/* Whether there is a kernel of that name that does what the rule means by it. */
bool kernel_set_serves(KernelSet *set, const char *rule, const char *kernel);

/* Switches off each rule that fires in the plan and lacks a kernel, and adds it to `aside`. Returns
 * whether there was one, and then the graph must be planned again. */
bool kernel_set_stand_aside(KernelSet *set, const solder_plan *plan, solder_planner *planner,
                            WordList *aside);

#endif
