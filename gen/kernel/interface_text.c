/* A kernel's solder_kernel_info, as the tables of a generated file. */
#include "gen/match/emit/dialect.h"
#include "gen/kernel/interface.h"

void write_formats(Writer *writer, const OpTable *table, const char *prefix)
{
    write_line(writer, "/* By solder_format. */");
    write_open(writer, "static const solder_type formats[] = {");
    for (int format = SOLDER_F32; format <= SOLDER_I64; format++) {
        const TensorType *type = table_find_type(table, format_type_name((solder_format)format));
        write_line(writer, "%s,",
                   type ? type_constant(writer->arena, prefix, type) : "SOLDER_TYPE_UNKNOWN");
    }
    write_close(writer, "};");
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void write_arrays(Writer *writer, const KernelInterface *kernel)
{
    write_open(writer, "static const solder_array_info arrays_of_%s[] = {", kernel->name);
    for (size_t i = 0; i < kernel->ir->arrays.count; i++)
        write_line(writer, "{%s, %d}, /* %s */", truth(kernel->info.arrays[i].is_shape),
                   kernel->info.arrays[i].number, kernel->ir->arrays.at[i]->name);
    write_close(writer, "};");
}

static void write_scalars(Writer *writer, const KernelInterface *kernel)
{
    static const char *const sources[] = {"INT_SCALAR", "FLOAT_SCALAR", "TYPE_SCALAR", "ARRAY_SIZE",
                                          "INT_PARAM",  "FLOAT_PARAM",  "HAS_OPERAND"};
    write_open(writer, "static const solder_scalar_info scalars_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.scalar_count; i++) {
        const solder_scalar_info *s = &kernel->info.scalars[i];
        write_line(writer, "{SOLDER_%s, %d, %d, %u, %u, %s}, /* %s */", sources[s->source], s->number,
                   s->axis, s->since, s->until, c_float(writer->arena, s->otherwise),
                   kernel->scalar_names.at[i]);
    }
    write_close(writer, "};");
}

static const char *flags_text(Arena *arena, unsigned flags)
{
    static const char *const names[] = {"SWEPT",  "SAMPLED", "BY_ROW",   "WRITTEN", "MAPS",
                                        "MASKED", "LISTED",  "OPTIONAL", "SKIPS"};
    const char *text = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (flags >> i & 1)
            text = arena_format(arena, "%s%sSOLDER_%s", text ? text : "", text ? " | " : "", names[i]);
    return text ? text : "0";
}

static void write_ports(Writer *writer, const KernelInterface *kernel)
{
    static const char *const kinds[] = {"DENSE", "AXES", "GATE", "UP", "SLICE", "COORDINATE"};
    write_open(writer, "static const solder_port_info ports_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.port_count; i++) {
        const solder_port_info *p = &kernel->info.ports[i];
        write_line(writer, "/* %s */ {SOLDER_%s_PORT, %s, %d, %d, \"%s\", %d, %d, %d, %d, %d, %d, %d},",
                   kernel->port_names.at[i], kinds[p->kind], flags_text(writer->arena, p->flags),
                   p->array, p->frame, p->axes, p->axis, p->outer, p->ids, p->scalar, p->terms,
                   p->more_terms, p->first);
    }
    write_close(writer, "};");
}

static void write_extents(Writer *writer, const KernelInterface *kernel)
{
    write_open(writer, "static const solder_extent_info extents_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.extent_count; i++) {
        const solder_extent_info *e = &kernel->info.extents[i];
        write_line(writer, "{%d, %d, %s}, /* %s */", e->array, e->present, truth(e->gives_rows),
                   kernel->ir->extents.at[i].shape->name);
    }
    write_close(writer, "};");
}

void write_kernel_info(Writer *writer, const KernelInterface *kernel)
{
    const solder_kernel_info *info = &kernel->info;
    const char *name = kernel->name;
    write_gap(writer);
    write_arrays(writer, kernel);
    if (info->scalar_count > 0)
        write_scalars(writer, kernel);
    write_ports(writer, kernel);
    write_extents(writer, kernel);
    write_open(writer, "static const solder_kernel_info info_of_%s = {", name);
    write_line(writer, "formats, arrays_of_%s, %s, ports_of_%s, extents_of_%s,", name,
               info->scalar_count > 0 ? arena_format(writer->arena, "scalars_of_%s", name) : "NULL",
               name, name);
    write_line(writer, "%d, %d, %d, /* scalars, ports, extents */", info->scalar_count,
               info->port_count, info->extent_count);
    write_line(writer, "%d, %d, %d, /* instances: used, with data, all */", info->used_instances,
               info->data_instances, info->instances);
    write_line(writer, "%d, %d, /* kept values, cost */", info->kept, info->cost);
    write_close(writer, "};");
}
