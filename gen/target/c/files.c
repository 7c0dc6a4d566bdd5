#include "gen/target/c/files.h"

#include "gen/kernel/schedule/schedule.h"
#include "gen/kernel/tables.h"
#include "gen/target/c/codecs.h"
#include "gen/target/c/syntax.h"

static void write_computation(Writer *writer, const char *name, const LoopFunction *function)
{
    write_line(writer, "SOLDER_TARGET static void SOLDER_WIDE(compute_%s)(const void *arguments)",
               name);
    write_open(writer, "{");
    write_open(writer, "const struct {");
    print_arguments(writer, &C_SYNTAX, function);
    write_close(writer, "} *const in = arguments;");
    print_statements(writer, &C_SYNTAX, function);
    write_close(writer, "}");
}

static void write_stages(Diagnostics *diagnostics, Writer *writer, const StagedKernel *kernel)
{
    const char *names = "";
    for (size_t i = 0; i < kernel->stages.count; i++) {
        const KernelInterface *stage = kernel->stages.at[i];
        const LoopFunction *function = schedule_for_cpu(writer->arena, stage);
        if (verify_schedule(diagnostics, kernel->kernel, function))
            write_computation(writer, stage->name, function);
        write_gap(writer);
        names = arena_format(writer->arena, "%s%sSOLDER_WIDE(compute_%s)", names, i ? ", " : "",
                             stage->name);
    }
    write_line(writer, "static const solder_cpu_compute SOLDER_WIDE(stages_of_%s)[] = {%s};",
               kernel->name, names);
}

static const Stretch *write_computations(Diagnostics *diagnostics, Writer *writer,
                                         const KernelList *kernels)
{
    Stretch *stretches = arena_alloc(writer->arena, kernels->count, sizeof *stretches);
    for (size_t i = 0; i < kernels->count; i++) {
        write_gap(writer);
        write_quote(writer, kernels->at[i]->kernel->rule->syntax->span);
        stretches[i].start = writer->length;
        write_stages(diagnostics, writer, kernels->at[i]);
        stretches[i].end = writer->length;
    }
    return stretches;
}

static void write_widths(Writer *writer, const char *prefix)
{
    write_gap(writer);
    for (int lanes = 4; lanes <= 16; lanes *= 2) {
        if (lanes == 8)
            write_line(writer, "#if SOLDER_X86");
        write_line(writer, "#define SOLDER_LANES %d", lanes);
        write_line(writer, "#include \"%s_kernels.c\"", prefix);
        write_line(writer, "#undef SOLDER_LANES");
    }
    write_line(writer, "#endif");
}

static void write_table(Writer *writer, const KernelList *kernels, const char *prefix)
{
    write_gap(writer);
    write_open(writer, "const solder_cpu_kernel %s_cpu_kernels[] = {", prefix);
    for (size_t i = 0; i < kernels->count; i++) {
        const char *name = kernels->at[i]->name;
        write_line(writer, "{\"%s\", split_%s, run_%s, temporary_of_%s},", name, name, name, name);
    }
    write_line(writer, "{NULL, NULL, NULL, NULL},");
    write_close(writer, "};");
}

const Stretch *write_c_kernels(Diagnostics *diagnostics, Writer *writer, const OpTable *table,
                               const KernelList *kernels, const char *prefix)
{
    write_line(writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_gap(writer);
    if (kernels->count == 0) {
        write_line(writer, "#include \"%s.h\"", prefix);
        write_table(writer, kernels, prefix);
        return NULL;
    }
    write_raw(writer, "#ifdef SOLDER_LANES /* The rest of this file includes this part once for "
                      "each vector width. */\n\n#include <solder/generated/cpu_lanes.h>\n");
    const Stretch *stretches = write_computations(diagnostics, writer, kernels);
    write_codecs(diagnostics, writer, kernels, prefix);
    write_raw(writer, "\n#else\n\n");
    write_line(writer, "#include \"%s.h\"", prefix);
    write_raw(writer, "\n#include <solder/generated/cpu_stages.h>\n\n");
    write_formats(writer, table, prefix);
    write_widths(writer, prefix);
    for (size_t i = 0; i < kernels->count; i++) {
        write_tables(writer, kernels->at[i]);
        write_line(writer, "SOLDER_CPU_CALLBACKS(%s)", kernels->at[i]->name);
    }
    write_table(writer, kernels, prefix);
    write_raw(writer, "\n#endif\n");
    return stretches;
}

bool write_c_files(Diagnostics *diagnostics, const Generated *generated, GeneratedFileList *files)
{
    APPEND(diagnostics->arena, files, generated->kernels);
    return true;
}
