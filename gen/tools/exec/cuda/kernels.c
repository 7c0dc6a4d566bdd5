#include "gen/tools/exec/cuda/kernels.h"

#include "gen/target/cuda/files.h"
#include "gen/tools/compile/module.h"
#include "gen/tools/exec/cpu/library.h"

#include <dlfcn.h>
#include <solder/cuda.h>

#define USER_TABLE "solder_cuda_kernels"

/* The build defines CUDA_FLAGS as those with which it compiles kernels. */
const Compiler CUDA_COMPILER = {
    .language = "CUDA",
    .suffix = ".cu",
    .variable = "NVCC",
    .usual = "nvcc",
    .quoted_folder = "-I",
    .preprocess = "-E -Xcompiler -P -w",
    .product_flags[PRODUCT_MODULE] = CUDA_FLAGS " -arch=native -split-compile=0 -cudart shared"
                                                " -shared -Xcompiler -fPIC -Xlinker -Bsymbolic",
};

/* `header` and `source` may be NULL. */
static CompileJob job_of(Arena *arena, const GeneratedFile *header, const GeneratedFile *source)
{
    CompileJob job = {.product = PRODUCT_MODULE, .compiler = &CUDA_COMPILER};
    if (header)
        job_add_file(arena, &job, *header);
    if (source)
        job_add_file(arena, &job, *source);
    return job;
}

static void add_rows(KernelSet *set, const solder_cuda_kernel *rows)
{
    const solder_cuda_kernel **tables = arena_alloc(set->arena, 2, sizeof *tables);
    solder_provider *provider = NEW(set->arena, solder_provider);
    tables[0] = rows;
    solder_provide_cuda_tables(provider, tables);
    kernel_set_add(set, provider);
    for (; rows->name; rows++)
        APPEND(set->arena, &set->names, rows->name);
}

static bool add_table(Diagnostics *diagnostics, CompileJob job, const char *name, KernelSet *set)
{
    void *module = compile_and_load(diagnostics, &job);
    const solder_cuda_kernel *rows = module ? dlsym(module, name) : NULL;
    if (rows) {
        add_rows(set, rows);
    } else if (module) {
        report_error(diagnostics, NOWHERE, "there is no table of CUDA kernels");
        report_note(diagnostics, NOWHERE,
                    "define extern \"C\" const solder_cuda_kernel %s[], and end it with {}", name);
    }
    return rows != NULL;
}

static bool add_user_table(Diagnostics *diagnostics, const Generated *rules, const char *path,
                           KernelSet *set)
{
    CompileJob job = job_of(set->arena, &rules->header, NULL);
    APPEND(set->arena, &job.files, path);
    return add_table(diagnostics, job, USER_TABLE, set);
}

/* Only the plug-in links CUDA. */
static void *find_in_plugin(const char *name)
{
    return dlsym(dlopen(NULL, RTLD_NOW), name);
}

static bool add_specializer(const Generated *rules, KernelSet *set)
{
    solder_provider *(*create)(Arena *, const KernelList *);
    *(void **)&create = find_in_plugin("solder_cuda_specializer");
    kernel_set_add(set, create(set->arena, &rules->kernel_irs));
    for (size_t i = 0; i < rules->kernel_irs.count; i++)
        APPEND(set->arena, &set->names, rules->kernel_irs.at[i]->name);
    return true;
}

static bool is_library_rule(void *set, const char *rule)
{
    return kernel_set_is_the_librarys(set, rule);
}

static bool add_library(KernelSet *set)
{
    void (*provide)(solder_provider *);
    *(void **)&provide = find_in_plugin("solder_provide_cuda_library");
    solder_provider kernels = {.size = sizeof kernels};
    provide(&kernels);
    LibraryProvider *library = NEW(set->arena, LibraryProvider);
    provide_library_from(library, &kernels, is_library_rule, set);
    kernel_set_add(set, &library->provider);
    for (const char *const *name = find_in_plugin("solder_cuda_library_names"); *name; name++)
        APPEND(set->arena, &set->library_names, *name);
    return true;
}

bool add_cuda_kernels(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    Arena *arena = set->arena;
    const Generated *rules = kernel_set_rules(diagnostics, set);
    GeneratedFileList files = {0};
    return rules && write_cuda_files(diagnostics, rules, &files) &&
           (!sources->user_file || add_user_table(diagnostics, rules, sources->user_file, set)) &&
           (sources->specialized
                ? add_specializer(rules, set)
                : add_table(diagnostics, job_of(arena, &rules->header, &files.at[0]),
                            arena_format(arena, "%s_cuda_kernels", rules->prefix), set)) &&
           add_library(set) &&
           add_table(diagnostics, job_of(arena, NULL, &files.at[1]),
                     arena_format(arena, "%s_cuda_ops", rules->prefix), set);
}
