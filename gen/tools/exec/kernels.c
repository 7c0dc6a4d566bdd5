#include "gen/tools/exec/kernels.h"

#include "gen/tools/compile.h"
#include "gen/tools/exec/cuda.h"
#include "gen/tools/home.h"
#include "gen/tools/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define USER_TABLE "solder_kernels"

static void add_rows(KernelSet *set, const solder_cpu_kernel *rows)
{
    for (; rows && rows->name; rows++)
        APPEND(set->arena, &set->table, *rows);
}

/* The built-in rules, from their installed sources. Their faults are not the user's. */
static const Generated *library_of(KernelSet *set)
{
    if (!set->library) {
        Diagnostics unheard = {.arena = set->arena};
        const char *folder = home_path(set->arena, HOME_RULES);
        const Library *sources =
            load_with_installed(&unheard, &(PathList){&folder, 1}, &(PathList){0});
        set->library = sources ? generate(&unheard, sources, &(GenerateOptions){0}) : NULL;
    }
    return set->library;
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

static CompileJob start_job(Arena *arena, const KernelSources *sources, const Generated *rules)
{
    CompileJob job = {.product = PRODUCT_MODULE};
    job_add_file(arena, &job, rules->header);
    append_words(arena, &job.flags, sources->hurried ? "-O0" : "-O2");
    return job;
}

static bool add_generated_rows(Diagnostics *diagnostics, const KernelSources *sources,
                               KernelSet *set)
{
    const Generated *rules = sources->generated;
    if (!rules) {
        add_rows(set, sources->module->generated_kernels);
        return true;
    }
    if (rules->kernel_irs.count == 0)
        return true;
    CompileJob job = start_job(set->arena, sources, rules);
    job_add_file(set->arena, &job, rules->kernels);
    void *module = set->written_module = compile_and_load(diagnostics, &job);
    if (module)
        add_rows(set, dlsym(module, arena_format(set->arena, "%s_cpu_kernels", rules->prefix)));
    return module != NULL;
}

static bool add_user_rows(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    const char *path = sources->user_file;
    const Generated *rules = set->generated ? set->generated : library_of(set);
    if (access(path, R_OK) != 0 || !rules) {
        report_error(diagnostics, NOWHERE, "cannot read %s: %s",
                     rules ? path : home_path(set->arena, HOME_RULES), strerror(errno));
        return false;
    }
    CompileJob job = start_job(set->arena, sources, rules);
    APPEND(set->arena, &job.files, path);
    if (sources->ggml)
        APPEND(set->arena, &job.flags,
               arena_format(set->arena, "-isystem%s/include", sources->ggml));
    APPEND(set->arena, &job.flags, "-isystem");
    APPEND(set->arena, &job.flags, home_path(set->arena, HOME_GGML "/include"));
    void *module = set->user_module = compile_and_load(diagnostics, &job);
    if (!module)
        return false;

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

static bool open_for_cuda(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    const Generated *rules = set->generated ? set->generated : library_of(set);
    if (!rules)
        report_error(diagnostics, NOWHERE, "cannot read %s", home_path(set->arena, HOME_RULES));
    return rules && compile_cuda_tables(diagnostics, rules, sources->user_file, &set->cuda_tables);
}

bool kernel_set_open(Diagnostics *diagnostics, const KernelSources *sources, KernelSet *set)
{
    *set = (KernelSet){.arena = diagnostics->arena, .generated = sources->generated};
    if (sources->cuda)
        return open_for_cuda(diagnostics, sources, set);
    if (sources->user_file && !add_user_rows(diagnostics, sources, set))
        return false;
    if (!add_generated_rows(diagnostics, sources, set))
        return false;
    set->library_start = set->table.count;
    add_rows(set, sources->module->library_kernels);
    return true;
}

bool kernel_set_is_the_librarys(KernelSet *set, const char *rule)
{
    if (!set->generated)
        return true;
    for (size_t i = 0; i < set->judged.count; i++)
        if (strcmp(set->judged.at[i].name, rule) == 0)
            return set->judged.at[i].is_the_librarys;

    const bool same =
        rule_is_the_librarys(set->arena, &set->versions, set->generated->program, rule);
    APPEND(set->arena, &set->judged, (JudgedRule){rule, same});
    return same;
}

bool kernel_set_serves(KernelSet *set, const char *rule, const char *kernel)
{
    if (set->cuda_tables.count > 0)
        return cuda_tables_name(&set->cuda_tables, kernel);
    for (size_t i = 0; i < set->table.count; i++)
        if (strcmp(set->table.at[i].name, kernel) == 0)
            return i < set->library_start || kernel_set_is_the_librarys(set, rule);
    return false;
}

static bool is_listed(const WordList *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->at[i], word) == 0)
            return true;
    return false;
}

bool kernel_set_stand_aside(KernelSet *set, const solder_plan *plan, solder_planner *planner,
                            WordList *aside)
{
    bool found = false;
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        if (solder_command_kernel(command) < SOLDER_KERNEL_FIRST)
            continue;
        const char *rule = solder_plan_group_rule(plan, solder_command_group(command));
        if (kernel_set_serves(set, rule, solder_command_kernel_name(command)))
            continue;
        found = true;
        solder_planner_enable(planner, rule, false);
        if (!is_listed(aside, rule))
            APPEND(set->arena, aside, rule);
    }
    return found;
}
