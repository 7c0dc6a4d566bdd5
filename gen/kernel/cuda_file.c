/* The text of PREFIX_kernels.cu and PREFIX_ops.cu. */
#include "gen/kernel/cuda.h"
#include "gen/match/emit/dialect.h"
#include "gen/match/emit/function.h"

static void emit_arguments(Writer *writer, const CudaKernel *kernel)
{
    write_open(writer, "struct arguments_of_%s {", kernel->ir->kernel->name);
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const CudaArgument *argument = &kernel->arguments.at[i];
        if (argument->count > 0)
            write_line(writer, "%s %s[%d];", argument->type, argument->name, argument->count);
        else
            write_line(writer, "%s %s;", argument->type, argument->name);
    }
    write_close(writer, "};");
}

static void emit_acceptance(Writer *writer, const SingleOp *single)
{
    write_gap(writer);
    write_line(writer, "static bool accepts_%s(const solder_command *command)",
               single->op->name.text);
    write_open(writer, "{");
    write_line(writer,
               "return solder_cuda_node_fits(command, 0x%x /* params */, 0x%x /* indices */);",
               single->slots, single->indices);
    write_close(writer, "}");
}

static bool has_rows(const KernelIr *ir)
{
    bool found = false;
    for (size_t i = 0; i < ir->extents.count; i++)
        found |= ir->extents.at[i].gives_rows;
    return found;
}

static void emit_kernel(Writer *writer, const CudaKernel *kernel)
{
    const char *name = kernel->ir->kernel->name;
    write_gap(writer);
    write_quote(writer, kernel->ir->kernel->rule->syntax->span);
    emit_arguments(writer, kernel);
    write_gap(writer);
    write_line(writer, "SOLDER_FOR_ANY_WALK");
    emit_function(writer, kernel->compute, false);
    write_gap(writer);
    write_line(writer, "static const void *const walks_of_%s[] = SOLDER_%s_WALKS(compute_%s);",
               name, has_rows(kernel->ir) ? "ROW" : "ELEMENT", name);
    emit_extent(writer, kernel->ir);
    write_gap(writer);
    emit_function(writer, kernel->launch, false);
    if (kernel->single)
        emit_acceptance(writer, kernel->single);
}

static void emit_all(Writer *writer, const OpTable *table, const CudaKernelList *kernels,
                     const char *prefix, const char *table_name)
{
    write_gap(writer);
    if (kernels->count > 0)
        emit_formats(writer, table, prefix);
    for (size_t i = 0; i < kernels->count; i++)
        emit_kernel(writer, &kernels->at[i]);
    write_gap(writer);
    write_open(writer, "extern \"C\" const solder_cuda_kernel %s_cuda_%s[] = {", prefix,
               table_name);
    for (size_t i = 0; i < kernels->count; i++) {
        const char *name = kernels->at[i].ir->kernel->name;
        write_line(writer, "{\"%s\", launch_%s, %s},", name, name,
                   kernels->at[i].single ? arena_format(writer->arena, "accepts_%s", name)
                                         : "NULL");
    }
    write_line(writer, "{NULL, NULL, NULL},");
    write_close(writer, "};");
}

void emit_cuda_kernels(Writer *writer, const OpTable *table, const CudaKernelList *kernels,
                       const char *prefix)
{
    write_line(writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(writer, "#include \"%s.h\"", prefix);
    write_raw(writer, "\n#include <solder/cuda_walk.cuh>\n");
    emit_all(writer, table, kernels, prefix, "kernels");
}

/* It repeats the constants of PREFIX.h, so that it need not be compiled again when a rule changes.
 */
void emit_cuda_ops(Writer *writer, const OpTable *table, const CudaKernelList *kernels,
                   const char *prefix)
{
    write_line(writer, "/* Written by `solder gen`. Edit the op table, not this file. */");
    write_raw(writer, "#include <solder/cuda_walk.cuh>\n\n");
    emit_dialect_enums(writer, table, prefix);
    emit_all(writer, table, kernels, prefix, "ops");
}
