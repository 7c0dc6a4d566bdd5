#include "gen/tools/exec/cpu/kernels.h"

#include "gen/target/c/files.h"
#include "gen/tools/compile/compile.h"
#include "gen/tools/compile/module.h"
#include "gen/tools/exec/cpu/library.h"
#include "gen/tools/system/home.h"

#include <dlfcn.h>
#include <string.h>

#define USER_TABLE "solder_kernels"

/* The text of plugin/own_memory.c, and the functions that it wraps. */
extern const unsigned char OWN_MEMORY[];
#define WRAPPED                                                                                  \
    "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign," \
    "--wrap=free"

static void add_names(Arena *arena, WordList *names, const solder_cpu_kernel *rows)
{
    for (; rows && rows->name; rows++)
        APPEND(arena, names, rows->name);
}

static void add_rows(KernelSet *set, const solder_cpu_kernel *rows)
{
    solder_provider *provider = NEW(set->arena, solder_provider);
    solder_provide_cpu_table(provider, rows);
    kernel_set_add(set, provider);
    add_names(set->arena, &set->names, rows);
}

static bool check_user_rows(Diagnostics *diagnostics, const char *path, const Program *program,
                            const solder_cpu_kernel *rows)
{
    const Span file = whole_file(diagnostics->arena, path);
    const size_t errors = diagnostics->errors;
    for (; rows->name; rows++) {
        Spelling spelling = {.word = rows->name};
        bool emitted = strcmp(rows->name, "encode") == 0;
        for (size_t i = 0; i < program->kernels.count; i++) {
            emitted |= strcmp(program->kernels.at[i]->name, rows->name) == 0;
            spelling_consider(&spelling, program->kernels.at[i]->name);
        }
        if (!rows->run) {
            report_error(diagnostics, file, "the kernel '%s' has no function to run", rows->name);
        } else if (!emitted) {
            report_warning(diagnostics, file, "no rule emits the kernel '%s'", rows->name);
            report_spelling(diagnostics, &spelling);
        }
    }
    return diagnostics->errors == errors;
}

static CompileJob start_job(Arena *arena, const Generated *rules)
{
    CompileJob job = {.product = PRODUCT_MODULE};
    job_add_file(arena, &job, rules->header);
    append_words(arena, &job.flags, "-O3");
    return job;
}

static bool is_linked_rule(void *set, const char *rule)
{
    return kernel_set_is_linked(set, rule);
}

/* Adds the kernels that the module has already, and returns the others. */
static KernelList add_linked_rows(const KernelSources *sources, KernelSet *set)
{
    const KernelList *all = &sources->generated->kernel_irs;
    KernelList rest = {0};
    for (size_t i = 0; i < all->count; i++) {
        const Kernel *kernel = all->at[i]->kernel;
        if (kernel_set_is_linked(set, kernel->rule->syntax->name.text))
            APPEND(set->arena, &set->names, kernel->name);
        else
            APPEND(set->arena, &rest, all->at[i]);
    }
    if (rest.count < all->count) {
        LibraryProvider *linked = NEW(set->arena, LibraryProvider);
        provide_library(linked, sources->module->generated_kernels, is_linked_rule, set);
        kernel_set_add(set, &linked->provider);
    }
    return rest;
}

/* The same for a copy of the whole library, whose kernels would take a minute to optimize. */
static bool are_all_linked(const KernelSources *sources, Arena *arena)
{
    size_t count = 0;
    for (const solder_cpu_kernel *row = sources->module->generated_kernels; row->name; row++)
        count++;
    if (count != sources->generated->kernel_irs.count)
        return false;
    const Generated *library =
        kernel_set_rules(&(Diagnostics){.arena = arena}, &(KernelSet){.arena = arena});
    return library && strcmp(library->kernels.text, sources->generated->kernels.text) == 0 &&
           strcmp(library->header.text, sources->generated->header.text) == 0;
}

static bool add_generated_rows(Diagnostics *diagnostics, const KernelSources *sources,
                               KernelSet *set)
{
    const Generated *rules = sources->generated;
    if (!rules || are_all_linked(sources, set->arena)) {
        add_rows(set, sources->module->generated_kernels);
        return true;
    }
    const KernelList own = add_linked_rows(sources, set);
    if (own.count == 0)
        return true;
    Writer text = {.arena = set->arena};
    write_c_kernels(diagnostics, &text, rules->program->table, &own, rules->prefix);
    CompileJob job = start_job(set->arena, rules);
    APPEND(set->arena, &job.flags, "-DSOLDER_FIND_DOT=solder_ggml_find_dot");
    job_add_file(set->arena, &job, (GeneratedFile){rules->kernels.name, writer_text(&text)});
    void *module = set->written_module = compile_and_load(diagnostics, &job);
    if (module)
        add_rows(set, dlsym(module, arena_format(set->arena, "%s_cpu_kernels", rules->prefix)));
    return module != NULL;
}

static bool add_user_rows(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    const char *path = sources->user_file;
    const Generated *rules = kernel_set_rules(diagnostics, set);
    if (!rules)
        return false;
    CompileJob job = start_job(set->arena, rules);
    APPEND(set->arena, &job.files, path);
    job_add_file(set->arena, &job,
                 (GeneratedFile){"solder_own_memory.c", (const char *)OWN_MEMORY});
    APPEND(set->arena, &job.libraries, WRAPPED);
    if (sources->ggml)
        APPEND(set->arena, &job.flags,
               arena_format(set->arena, "-isystem%s/include", sources->ggml));
    APPEND(set->arena, &job.flags, "-isystem");
    APPEND(set->arena, &job.flags, home_path(set->arena, HOME_GGML "/include"));
    void *module = set->user_module = compile_and_load(diagnostics, &job);
    if (!module)
        return false;

    *(void **)&set->own_memory = dlsym(module, "solder_copy_own_memory");
    const solder_cpu_kernel *rows = dlsym(module, USER_TABLE);
    if (!rows) {
        report_error(diagnostics, whole_file(set->arena, path), "there is no table of kernels");
        report_note(diagnostics, NOWHERE,
                    "define const solder_cpu_kernel " USER_TABLE "[], and end it with {0}");
        return false;
    }
    add_rows(set, rows);
    return check_user_rows(diagnostics, path, rules->program, rows);
}

static bool is_library_rule(void *set, const char *rule)
{
    return kernel_set_is_the_librarys(set, rule);
}

bool add_cpu_kernels(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    if (sources->user_file && !add_user_rows(diagnostics, sources, set))
        return false;
    if (!add_generated_rows(diagnostics, sources, set))
        return false;
    LibraryProvider *library = NEW(set->arena, LibraryProvider);
    provide_library(library, sources->module->library_kernels, is_library_rule, set);
    kernel_set_add(set, &library->provider);
    add_names(set->arena, &set->library_names, sources->module->library_kernels);
    return true;
}
