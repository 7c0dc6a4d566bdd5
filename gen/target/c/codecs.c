#include "gen/target/c/codecs.h"

#include "gen/kernel/schedule/schedule.h"
#include "gen/match/emit/dialect.h"
#include "gen/target/c/syntax.h"

static bool stage_holds(const KernelInterface *stage, const TensorType *type, bool written)
{
    for (size_t i = 0; i < stage->ports.count; i++) {
        const TypeSpan types = port_types(stage->ports.at[i]);
        for (size_t k = 0; k < types.count; k++)
            if (types.at[k] == type && stage->ports.at[i]->array->binding->out == written)
                return true;
    }
    return false;
}

/* NULL if no kernel reads the type, or writes it. */
static const Kernel *find_user(const KernelList *kernels, const TensorType *type, bool written)
{
    for (size_t i = 0; i < kernels->count; i++)
        for (size_t k = 0; k < kernels->at[i]->stages.count; k++)
            if (stage_holds(kernels->at[i]->stages.at[k], type, written))
                return kernels->at[i]->kernel;
    return NULL;
}

/* Returns its name, or "NULL" if nothing needs it. */
static const char *write_codec(Diagnostics *diagnostics, Writer *writer, const KernelList *kernels,
                               const TensorType *type, bool encodes)
{
    const Kernel *user = find_user(kernels, type, encodes);
    const LoopFunction *function = user ? schedule_cpu_codec(writer->arena, type, encodes) : NULL;
    if (!function || !verify_schedule(diagnostics, user, function))
        return "NULL";
    const char *name = arena_format(writer->arena, "SOLDER_WIDE(%s_%s)",
                                    encodes ? "encode" : "decode", type->name.text);
    write_gap(writer);
    write_line(writer, "SOLDER_TARGET static void %s(char *restrict block, float *restrict floats)",
               name);
    write_open(writer, "{");
    print_statements(writer, &C_BLOCK_SYNTAX, function);
    write_close(writer, "}");
    return name;
}

void write_codecs(Diagnostics *diagnostics, Writer *writer, const KernelList *kernels,
                  const char *prefix)
{
    const OpTable *table = kernels->at[0]->table;
    TextList rows = {0};
    for (const TensorType *type = table->types.at; type < table->types.at + table->types.count;
         type++) {
        if (!type->layout || !(find_user(kernels, type, false) || find_user(kernels, type, true)))
            continue;
        const char *decode = write_codec(diagnostics, writer, kernels, type, false);
        const char *encode = write_codec(diagnostics, writer, kernels, type, true);
        APPEND(writer->arena, &rows,
               arena_format(writer->arena, "{%s, %d, %d, %s, %s},",
                            type_constant(writer->arena, prefix, type), (int)type->block_elements,
                            (int)type->block_bytes, decode, encode));
    }
    write_gap(writer);
    write_open(writer, "static const solder_codec SOLDER_WIDE(codecs_of_types)[] = {");
    for (size_t i = 0; i < rows.count; i++)
        write_line(writer, "%s", rows.at[i]);
    write_line(writer, "{SOLDER_TYPE_UNKNOWN, 0, 0, NULL, NULL},");
    write_close(writer, "};");
    write_open(writer, "static const solder_vectors SOLDER_WIDE(loops_for_packing) = {");
    write_line(writer, "SOLDER_LANES, solder_fill_with, solder_widen, solder_narrow, "
                       "SOLDER_WIDE(codecs_of_types), solder_spread,");
    write_close(writer, "};");
}
