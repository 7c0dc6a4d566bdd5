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
                               const GenerateOptions *options)
{
    Lowering lowering = {diagnostics,     program,
                         prefix,          {.arena = diagnostics->arena},
                         options->traced, options->for_backend};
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
    lower_rules(diagnostics, program, DEFAULT_PREFIX, &(GenerateOptions){0});
    return program;
}

static void prefix_externs(Arena *arena, const Program *program, const char *prefix)
{
    for (size_t i = 0; i < program->externs.count; i++) {
        Extern *function = program->externs.at[i];
        function->c_name = arena_format(arena, "%s_extern_%s", prefix, function->name.text);
    }
}

static GeneratedFile write_table(Arena *arena, const OpTable *table, const char *prefix)
{
    Writer writer = {.arena = arena};
    emit_table(&writer, table, prefix);
    return (GeneratedFile){arena_format(arena, "%s_table.c", prefix), writer_text(&writer)};
}

const Generated *generate(Diagnostics *diagnostics, const Library *library,
                          const GenerateOptions *options)
{
    Arena *arena = diagnostics->arena;
    const char *prefix = options->prefix ? options->prefix : DEFAULT_PREFIX;
    const size_t errors = diagnostics->errors;
    const Program *program = check_rules(diagnostics, library);
    if (options->for_backend)
        prefix_externs(arena, program, prefix);
    const KernelList irs = compose_kernels(diagnostics, program, prefix);
    Writer cpu = {.arena = arena};
    const Stretch *kernel_code = write_c_kernels(diagnostics, &cpu, program->table, &irs, prefix);
    const LoweredList rules = lower_rules(diagnostics, program, prefix, options);
    if (diagnostics->errors > errors)
        return NULL;

    Writer header = {.arena = arena};
    Writer source = {.arena = arena};
    const FileOptions files = {prefix, options->line_directives, options->for_backend};
    emit_header(&header, program, &files);
    const Stretch *rule_code = emit_matchers(&source, program->table, &rules, &files);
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
    if (options->for_backend)
        generated->table = write_table(arena, program->table, prefix);
    return generated;
}
