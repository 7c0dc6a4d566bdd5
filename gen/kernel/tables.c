#include "gen/kernel/tables.h"

#include "gen/match/emit/dialect.h"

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
    static const char *const kinds[] = {"PARAMETER", "SHAPE", "TEMPORARY"};
    write_open(writer, "static const solder_array_info arrays_of_%s[] = {", kernel->name);
    for (size_t i = 0; i < kernel->ir->arrays.count; i++)
        write_line(writer, "{SOLDER_%s, %d, %d}, /* %s */", kinds[kernel->info.arrays[i].kind],
                   kernel->info.arrays[i].number, kernel->info.arrays[i].slot,
                   kernel->ir->arrays.at[i]->name);
    write_close(writer, "};");
}

static void write_scalars(Writer *writer, const KernelInterface *kernel)
{
    static const char *const sources[] = {"INT_SCALAR", "FLOAT_SCALAR", "TYPE_SCALAR", "ARRAY_SIZE",
                                          "INT_PARAM",  "FLOAT_PARAM",  "HAS_OPERAND"};
    write_open(writer, "static const solder_scalar_info scalars_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.scalar_count; i++) {
        const solder_scalar_info *s = &kernel->info.scalars[i];
        write_line(writer, "{SOLDER_%s, %d, %d, %u, %u, %s}, /* %s */", sources[s->source],
                   s->number, s->axis, s->since, s->until, c_float(writer->arena, s->otherwise),
                   kernel->scalar_names.at[i]);
    }
    write_close(writer, "};");
}

static const char *flags_text(Arena *arena, unsigned flags)
{
    static const char *const names[] = {"SWEPT", "SAMPLED",   "BY_ROW", "WRITTEN",
                                        "MAPS",  "MASKED",    "LISTED", "OPTIONAL",
                                        "SKIPS", "LOOKED_UP", "UNLESS", "QUANTIZED"};
    const char *text = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (flags >> i & 1)
            text =
                arena_format(arena, "%s%sSOLDER_%s", text ? text : "", text ? " | " : "", names[i]);
    return text ? text : "0";
}

static void write_ports(Writer *writer, const KernelInterface *kernel)
{
    static const char *const kinds[] = {"DENSE", "AXES",       "GATE",  "UP",
                                        "SLICE", "COORDINATE", "WINDOW"};
    write_open(writer, "static const solder_port_info ports_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.port_count; i++) {
        const solder_port_info *p = &kernel->info.ports[i];
        write_line(writer,
                   "/* %s */ {SOLDER_%s_PORT, %s, %d, %d, \"%s\", %d, %d, %d, %d, %d, %d, %d, %d},",
                   kernel->port_names.at[i], kinds[p->kind], flags_text(writer->arena, p->flags),
                   p->array, p->frame, p->axes, p->axis, p->outer, p->ids, p->scalar, p->terms,
                   p->more_terms, p->first, p->only_if);
    }
    write_close(writer, "};");
}

static void write_extents(Writer *writer, const KernelInterface *kernel)
{
    write_open(writer, "static const solder_extent_info extents_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.extent_count; i++) {
        const solder_extent_info *e = &kernel->info.extents[i];
        write_line(writer, "{%d, %d, %s, %s}, /* %s */", e->array, e->present, truth(e->gives_rows),
                   truth(e->counts), kernel->ir->extents.at[i].shape->name);
    }
    write_close(writer, "};");
}

static void write_stage(Writer *writer, const KernelInterface *kernel)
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
    write_line(writer, "%d, %d, %s, /* kept values, cost, gathers */", info->kept, info->cost,
               truth(info->gathers));
    write_close(writer, "};");
}

static void write_products(Writer *writer, const StagedKernel *kernel)
{
    write_open(writer, "static const solder_product_info products_of_%s[] = {", kernel->name);
    for (int i = 0; i < kernel->info.product_count; i++) {
        const solder_product_info *product = &kernel->info.products[i];
        write_line(writer, "{%d, %d, %s}, /* %s */", product->weights, product->ids,
                   truth(product->skips), kernel->composed->products.at[i].step->name);
    }
    write_close(writer, "};");
}

void write_tables(Writer *writer, const StagedKernel *kernel)
{
    Arena *arena = writer->arena;
    const solder_staged_info *info = &kernel->info;
    const char *stages = "", *shapes = "";
    for (size_t i = 0; i < kernel->stages.count; i++) {
        write_stage(writer, kernel->stages.at[i]);
        stages = arena_format(arena, "%s%s&info_of_%s", stages, i ? ", " : "",
                              kernel->stages.at[i]->name);
    }
    for (int slot = 0; slot <= info->product_count; slot++)
        shapes = arena_format(arena, "%s%s%d", shapes, slot ? ", " : "", info->shapes[slot]);
    if (info->product_count > 0)
        write_products(writer, kernel);
    write_line(writer, "static const solder_kernel_info *const infos_of_%s[] = {%s};", kernel->name,
               stages);
    write_line(
        writer, "static const solder_staged_info staged_%s = {infos_of_%s, %s, %d, %d, {%s}};",
        kernel->name, kernel->name,
        info->product_count > 0 ? arena_format(arena, "products_of_%s", kernel->name) : "NULL",
        info->stage_count, info->product_count, shapes);
}
