#include "gen/target/cuda/files.h"

#include "gen/match/emit/dialect.h"
#include "gen/kernel/schedule/schedule.h"
#include "gen/kernel/single.h"
#include "gen/target/cuda/syntax.h"

static void write_kernel(Diagnostics *diagnostics, Writer *writer, const KernelInterface *kernel)
{
    static const char *const variants[SOLDER_GPU_VARIANTS] = {"vectors", "strided", "any"};
    write_gap(writer);
    write_quote(writer, kernel->ir->kernel->rule->syntax->span);
    for (int i = 0; i < SOLDER_GPU_VARIANTS; i++) {
        const LoopFunction *function = schedule_for_gpu(
            writer->arena, kernel, solder_general_schedule((solder_gpu_variant)i), NULL);
        if (!verify_schedule(diagnostics, kernel, function))
            return;
        if (i == 0)
            print_cuda_arguments(writer, kernel->name, function, true);
        print_cuda_kernel(writer, "static", arena_format(writer->arena, "%s_of_%s", variants[i], kernel->name),
                          kernel->name, function);
    }
    write_kernel_info(writer, kernel);
    write_line(writer, "SOLDER_CUDA_LAUNCHER(%s, %d)", kernel->name, kernel->info.instances);
}

static void write_headers(Writer *writer)
{
    write_line(writer, "#include <solder/generated/cuda_device.cuh>");
    write_line(writer, "#include <solder/generated/cuda_launch.h>");
    write_gap(writer);
}

static void open_table(Writer *writer, const char *prefix, const char *name)
{
    write_gap(writer);
    write_open(writer, "extern \"C\" const solder_cuda_kernel %s_cuda_%s[] = {", prefix, name);
}

static void close_table(Writer *writer)
{
    write_line(writer, "{NULL, NULL, NULL},");
    write_close(writer, "};");
}

static const char *kernels_text(Diagnostics *diagnostics, const Generated *generated)
{
    const KernelList *kernels = &generated->kernel_irs;
    Writer writer = {.arena = diagnostics->arena};
    write_line(&writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(&writer, "#include \"%s.h\"", generated->prefix);
    write_gap(&writer);
    write_headers(&writer);
    if (kernels->count > 0)
        write_formats(&writer, generated->program->table, generated->prefix);
    for (size_t i = 0; i < kernels->count; i++)
        write_kernel(diagnostics, &writer, kernels->at[i]);
    open_table(&writer, generated->prefix, "kernels");
    for (size_t i = 0; i < kernels->count; i++)
        write_line(&writer, "{\"%s\", launch_%s, NULL},", kernels->at[i]->name, kernels->at[i]->name);
    close_table(&writer);
    return writer_text(&writer);
}

static void write_acceptance(Writer *writer, const SingleOp *single)
{
    write_gap(writer);
    write_line(writer, "static bool accepts_%s(const solder_command *command)", single->op->name.text);
    write_open(writer, "{");
    write_line(writer, "return solder_cuda_node_fits(command, 0x%x /* params */, 0x%x /* indices */);",
               single->slots, single->indices);
    write_close(writer, "}");
}

/* It repeats the constants of PREFIX.h, so that it need not be compiled again when a rule changes.
 */
static const char *ops_text(Diagnostics *diagnostics, const OpTable *table, const char *prefix)
{
    const SingleOpList singles = compose_single_ops(diagnostics->arena, table, prefix);
    Writer writer = {.arena = diagnostics->arena};
    write_line(&writer, "/* Written by `solder gen`. Edit the op table, not this file. */");
    write_headers(&writer);
    emit_dialect_enums(&writer, table, prefix);
    write_gap(&writer);
    if (singles.count > 0)
        write_formats(&writer, table, prefix);
    for (size_t i = 0; i < singles.count; i++) {
        write_kernel(diagnostics, &writer, singles.at[i].kernel);
        write_acceptance(&writer, &singles.at[i]);
    }
    open_table(&writer, prefix, "ops");
    for (size_t i = 0; i < singles.count; i++) {
        const char *name = singles.at[i].op->name.text;
        write_line(&writer, "{\"%s\", launch_%s, accepts_%s},", name, singles.at[i].kernel->name, name);
    }
    close_table(&writer);
    return writer_text(&writer);
}

bool write_cuda_files(Diagnostics *diagnostics, const Generated *generated, GeneratedFileList *files)
{
    Arena *arena = diagnostics->arena;
    const char *prefix = generated->prefix;
    const size_t errors = diagnostics->errors;
    const GeneratedFile kernels = {arena_format(arena, "%s_kernels.cu", prefix),
                                   kernels_text(diagnostics, generated)};
    const GeneratedFile ops = {arena_format(arena, "%s_ops.cu", prefix),
                               ops_text(diagnostics, generated->program->table, prefix)};
    APPEND(arena, files, kernels);
    APPEND(arena, files, ops);
    return diagnostics->errors == errors;
}

const char *specialized_cuda_source(Arena *arena, const KernelInterface *kernel,
                                    const LoopFunction *function)
{
    Writer writer = {.arena = arena};
    write_line(&writer, "#include <solder/generated/cuda_device.cuh>");
    write_gap(&writer);
    print_cuda_arguments(&writer, kernel->name, function, false);
    print_cuda_kernel(&writer, "extern \"C\"", arena_format(arena, "solder_%s", kernel->name),
                      kernel->name, function);
    return writer_text(&writer);
}
