#include "gen/target/cuda/files.h"

#include "gen/kernel/schedule/schedule.h"
#include "gen/kernel/single.h"
#include "gen/kernel/tables.h"
#include "gen/match/emit/dialect.h"
#include "gen/target/cuda/syntax.h"

/* Returns the names of its variants. */
static const char *write_stage(Diagnostics *diagnostics, Writer *writer,
                               const KernelInterface *stage)
{
    static const char *const variants[SOLDER_GPU_ALL_VARIANTS] = {"vectors", "strided", "any",
                                                                  "plain1",  "plain4",  "plain16"};
    const char *names = "";
    for (int first = stage->info.gathers, i = 0; i < SOLDER_GPU_ALL_VARIANTS; i++) {
        if (!stage_has_variant(stage, (solder_gpu_variant)i)) {
            names = arena_format(writer->arena, "%sNULL, ", names);
            continue;
        }
        const LoopFunction *function =
            schedule_general_stage(writer->arena, stage, (solder_gpu_variant)i);
        const char *name = arena_format(writer->arena, "%s_of_%s", variants[i], stage->name);
        if (!verify_schedule(diagnostics, stage->ir->kernel, function))
            break;
        if (i == first)
            print_cuda_arguments(writer, stage->name, function);
        print_cuda_kernel(writer, "static", name, stage->name, function);
        names = arena_format(writer->arena, "%s(const void *)%s, ", names, name);
    }
    write_gap(writer);
    return names;
}

static void write_callback(Writer *writer, const char *heading, const char *name, const char *call)
{
    write_gap(writer);
    write_line(writer, "static %s%s(const %s)", heading, name, call);
    write_open(writer, "{");
}

static void write_kernel(Diagnostics *diagnostics, Writer *writer, const StagedKernel *kernel)
{
    const char *name = kernel->name, *variants = "";
    write_gap(writer);
    write_quote(writer, kernel->kernel->rule->syntax->span);
    for (size_t i = 0; i < kernel->stages.count; i++)
        variants = arena_format(writer->arena, "%s%s", variants,
                                write_stage(diagnostics, writer, kernel->stages.at[i]));
    write_tables(writer, kernel);
    write_line(writer, "static const void *const variants_of_%s[] = {%.*s};", name,
               (int)strlen(variants) - 2, variants);
    write_line(
        writer,
        "static const solder_cuda_functions functions_of_%s = {&staged_%s, variants_of_%s, %s};",
        name, name, name, kernel->info.product_count > 0 ? "products" : "NULL");
    write_callback(writer, "solder_status launch_", name, "solder_cuda_launch *launch");
    write_line(writer, "return solder_cuda_start_staged(launch, &functions_of_%s);", name);
    write_close(writer, "}");
    if (kernel->info.product_count == 0)
        return;
    write_callback(writer, "bool accepts_", name, "solder_command *command");
    write_line(writer, "return solder_cuda_takes_products(&functions_of_%s, command);", name);
    write_close(writer, "}");
}

static void write_products(Diagnostics *diagnostics, Writer *writer, const Generated *generated)
{
    const OpTable *table = generated->program->table;
    Writer rows = {.arena = writer->arena, .depth = 1};
    bool has_products = false;
    for (size_t i = 0; i < generated->kernel_irs.count; i++)
        has_products |= generated->kernel_irs.at[i]->info.product_count > 0;
    for (const TensorType *type = table->types.at; type < table->types.at + table->types.count;
         type++) {
        const StagedKernel *user = first_with_weights(&generated->kernel_irs, type);
        const LoopFunction *function = user ? schedule_general_product(writer->arena, type) : NULL;
        if (!user || !verify_schedule(diagnostics, user->kernel, function))
            continue;
        const char *name = arena_format(writer->arena, "0_product_%s", type->name.text);
        write_gap(writer);
        print_cuda_arguments(writer, name, function);
        print_cuda_kernel(writer, "static", name + 2, name, function);
        write_line(&rows, "{%s, (const void *)%s},",
                   type_constant(writer->arena, generated->prefix, type), name + 2);
    }
    write_gap(writer);
    if (has_products)
        write_raw(
            writer,
            arena_format(writer->arena,
                         "static const solder_cuda_product products[] = {\n%s    {0, NULL},\n};\n",
                         writer_text(&rows)));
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
    write_products(diagnostics, &writer, generated);
    for (size_t i = 0; i < kernels->count; i++)
        write_kernel(diagnostics, &writer, kernels->at[i]);
    open_table(&writer, generated->prefix, "kernels");
    for (size_t i = 0; i < kernels->count; i++) {
        const char *name = kernels->at[i]->name;
        write_line(&writer, "{\"%s\", launch_%s, %s},", name, name,
                   kernels->at[i]->info.product_count > 0
                       ? arena_format(writer.arena, "accepts_%s", name)
                       : "NULL");
    }
    close_table(&writer);
    return writer_text(&writer);
}

static void write_acceptance(Writer *writer, const SingleOp *single)
{
    write_callback(writer, "bool accepts_", single->op->name.text, "solder_command *command");
    write_line(writer,
               "return solder_cuda_node_fits(command, 0x%x /* params */, 0x%x /* indices */);",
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
        write_line(&writer, "{\"%s\", launch_%s, accepts_%s},", name, singles.at[i].kernel->name,
                   name);
    }
    close_table(&writer);
    return writer_text(&writer);
}

bool write_cuda_files(Diagnostics *diagnostics, const Generated *generated,
                      GeneratedFileList *files)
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

const char *specialized_cuda_source(Arena *arena, const char *name, const LoopFunction *function)
{
    Writer writer = {.arena = arena};
    write_line(&writer, "#include <solder/generated/cuda_device.cuh>");
    write_gap(&writer);
    print_cuda_arguments(&writer, name, function);
    print_cuda_kernel(&writer, "extern \"C\"", name, name, function);
    return writer_text(&writer);
}
