#include "gen/generate.h"

#include "gen/kernel/compose.h"
#include "gen/match/emit/matchers.h"
#include "gen/target/c/files.h"

static void verify(Diagnostics *diagnostics, const Rule *rule, const IrFunction *function)
{
    const Variable *fault = ir_check_dominance(function);
    if (fault)
        report_error(diagnostics, rule->syntax->name.span,
                     "internal error: %s would use '%s' where its definition does not dominate",
                     function->name, fault->name);
}

static LoweredList lower_rules(Diagnostics *diagnostics, const Program *program, const char *prefix,
                               bool traced)
{
    Lowering lowering = {diagnostics, program, prefix, {.arena = diagnostics->arena}, traced};
    for (size_t i = 0; i < program->externs.count; i++)
        names_claim(&lowering.file_names, program->externs.at[i]->c_name);
    LoweredList rules = {0};
    for (size_t i = 0; i < program->rules.count; i++) {
        const LoweredRule *rule = lower_rule(&lowering, program->rules.at[i]);
        if (!rule)
            continue;
        verify(diagnostics, rule->rule, rule->match);
        verify(diagnostics, rule->rule, rule->plan);
        APPEND(diagnostics->arena, &rules, rule);
    }
    return rules;
}

KernelList compose_kernels(Diagnostics *diagnostics, const Program *program, const char *prefix)
{
    Arena *arena = diagnostics->arena;
    KernelList kernels = {0};
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = program->kernels.at[i];
        const ComposedKernel *composed =
            kernel->command->generated ? compose_kernel(diagnostics, program->table, kernel) : NULL;
        if (composed)
            APPEND(arena, &kernels, finish_kernel(arena, composed, prefix));
    }
    return kernels;
}

const Program *find_faults(Diagnostics *diagnostics, const Library *library)
{
    const Program *program = check_rules(diagnostics, library);
    compose_kernels(diagnostics, program, DEFAULT_PREFIX);
    lower_rules(diagnostics, program, DEFAULT_PREFIX, false);
    return program;
}

const Generated *generate(Diagnostics *diagnostics, const Library *library,
                          const GenerateOptions *options)
{
    Arena *arena = diagnostics->arena;
    const char *prefix = options->prefix ? options->prefix : DEFAULT_PREFIX;
    const size_t errors = diagnostics->errors;
    const Program *program = check_rules(diagnostics, library);
    const KernelList irs = compose_kernels(diagnostics, program, prefix);
    Writer cpu = {.arena = arena};
    const Stretch *kernel_code = write_c_kernels(diagnostics, &cpu, program->table, &irs, prefix);
    const LoweredList rules = lower_rules(diagnostics, program, prefix, options->traced);
    if (diagnostics->errors > errors)
        return NULL;

    Writer header = {.arena = arena};
    Writer source = {.arena = arena};
    emit_header(&header, program, prefix);
    const Stretch *rule_code =
        emit_matchers(&source, program->table, &rules, prefix, options->line_directives);
    SiteList *sites = arena_alloc(arena, rules.count, sizeof *sites);
    for (size_t i = 0; i < rules.count; i++)
        sites[i] = rules.at[i]->sites;

    Generated *generated = NEW(arena, Generated);
    *generated =
        (Generated){.prefix = prefix,
                    .header = {arena_format(arena, "%s.h", prefix), writer_text(&header)},
                    .source = {arena_format(arena, "%s.c", prefix), writer_text(&source)},
                    .kernels = {arena_format(arena, "%s_kernels.c", prefix), writer_text(&cpu)},
                    .library = library,
                    .program = program,
                    .kernel_irs = irs,
                    .rule_code = rule_code,
                    .kernel_code = kernel_code,
                    .sites = sites};
    return generated;
}
