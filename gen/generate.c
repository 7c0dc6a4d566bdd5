#include "gen/generate.h"

#include "gen/kernel/compose.h"
#include "gen/kernel/cpu.h"
#include "gen/kernel/cuda.h"
#include "gen/kernel/schedule.h"
#include "gen/match/emit/matchers.h"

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

static KernelList compose_kernels(Diagnostics *diagnostics, const Program *program)
{
    KernelList kernels = {0};
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = program->kernels.at[i];
        KernelIr *ir =
            kernel->command->generated ? compose_kernel(diagnostics, program->table, kernel) : NULL;
        if (!ir)
            continue;
        schedule_kernel(diagnostics->arena, ir);
        APPEND(diagnostics->arena, &kernels, ir);
    }
    return kernels;
}

static CpuKernelList lower_kernels(Diagnostics *diagnostics, const KernelList *irs,
                                   const char *prefix)
{
    CpuKernelList kernels = {0};
    for (size_t i = 0; i < irs->count; i++) {
        const CpuKernel kernel = lower_cpu_kernel(diagnostics->arena, irs->at[i], prefix);
        verify(diagnostics, kernel.ir->kernel->rule, kernel.compute);
        APPEND(diagnostics->arena, &kernels, kernel);
    }
    return kernels;
}

const Generated *generate(Diagnostics *diagnostics, const Library *library,
                          const GenerateOptions *options)
{
    Arena *arena = diagnostics->arena;
    const char *prefix = options->prefix ? options->prefix : DEFAULT_PREFIX;
    const size_t errors = diagnostics->errors;
    const Program *program = check_rules(diagnostics, library);
    const KernelList irs = compose_kernels(diagnostics, program);
    const CpuKernelList kernels = lower_kernels(diagnostics, &irs, prefix);
    const LoweredList rules = lower_rules(diagnostics, program, prefix, options->traced);
    if (diagnostics->errors > errors)
        return NULL;

    Writer header = {.arena = arena};
    Writer source = {.arena = arena};
    Writer cpu = {.arena = arena};
    const Stretch *kernel_code = emit_cpu_kernels(&cpu, program->table, &kernels, prefix);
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
                    .program = program,
                    .kernel_irs = irs,
                    .rule_code = rule_code,
                    .kernel_code = kernel_code,
                    .sites = sites};
    return generated;
}

static void add_cuda_kernel(Diagnostics *diagnostics, CudaKernelList *kernels, const KernelIr *ir,
                            const SingleOp *single, const char *prefix)
{
    CudaKernel kernel = lower_cuda_launcher(diagnostics->arena, ir, single, prefix);
    lower_cuda_computation(diagnostics->arena, &kernel, prefix);
    verify(diagnostics, ir->kernel->rule, kernel.launch);
    verify(diagnostics, ir->kernel->rule, kernel.compute);
    APPEND(diagnostics->arena, kernels, kernel);
}

const GeneratedCuda *generate_cuda(Diagnostics *diagnostics, const Generated *generated)
{
    Arena *arena = diagnostics->arena;
    const char *prefix = generated->prefix;
    const OpTable *table = generated->program->table;
    const size_t errors = diagnostics->errors;
    const SingleOpList singles = compose_single_ops(arena, table);
    CudaKernelList of_rules = {0}, of_ops = {0};
    for (size_t i = 0; i < generated->kernel_irs.count; i++)
        add_cuda_kernel(diagnostics, &of_rules, generated->kernel_irs.at[i], NULL, prefix);
    for (size_t i = 0; i < singles.count; i++)
        add_cuda_kernel(diagnostics, &of_ops, singles.at[i].ir, &singles.at[i], prefix);
    if (diagnostics->errors > errors)
        return NULL;

    Writer kernels = {.arena = arena}, ops = {.arena = arena};
    emit_cuda_kernels(&kernels, table, &of_rules, prefix);
    emit_cuda_ops(&ops, table, &of_ops, prefix);
    GeneratedCuda *cuda = NEW(arena, GeneratedCuda);
    *cuda = (GeneratedCuda){{arena_format(arena, "%s_kernels.cu", prefix), writer_text(&kernels)},
                            {arena_format(arena, "%s_ops.cu", prefix), writer_text(&ops)}};
    return cuda;
}
