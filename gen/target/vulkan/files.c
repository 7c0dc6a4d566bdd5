#include "gen/target/vulkan/files.h"

#include "gen/kernel/tables.h"
#include "gen/match/emit/dialect.h"
#include "gen/target/vulkan/syntax.h"
#include "gen/target/vulkan/table.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct {
    Arena *arena;
    const Generated *generated;
    const ShaderTable *table;
    const char *name;   /* of the table and its files */
    const char **names; /* of the shaders, in C */
} Listing;

static const char *c_name_of(const Listing *l, const solder_vulkan_shader *shader)
{
    size_t number = 0;
    while (&l->table->shaders.at[number]->info != shader)
        number++;
    return l->names[number];
}

static void name_shaders(Listing *l)
{
    Names taken = {.arena = l->arena};
    l->names = arena_alloc(l->arena, l->table->shaders.count, sizeof *l->names);
    for (size_t i = 0; i < l->table->shaders.count; i++) {
        char *name = arena_format(l->arena, "%s_shader", l->table->shaders.at[i]->info.name);
        for (char *c = name; *c; c++)
            *c = isalnum((unsigned char)*c) ? *c : '_';
        l->names[i] = names_claim(&taken, name);
    }
}

/* ---- The header ---- */

static void declare_shader(Writer *writer, const Shader *shader, const char *name)
{
    const solder_vulkan_shader *info = &shader->info;
    const LoopFunction *last = shader->functions[shader->has_variants ? SOLDER_GPU_ANY : 0];
    write_gap(writer);
    if (shader->has_variants)
        write_line(writer, "/* %s%s, for workgroups of up to %d threads. */", info->name,
                   SHADER_SUFFIX, last->most_threads);
    else
        write_line(writer, "/* %s%s, for workgroups of %d threads, in teams of %d. */", info->name,
                   SHADER_SUFFIX, last->most_threads, SOLDER_GPU_SUBGROUP);
    write_line(writer, "extern const solder_vulkan_shader %s;", name);
    write_open(writer, "struct %s_push_constants {", name);
    for (uint32_t i = 0; i < info->binding_count; i++) {
        const solder_vulkan_binding *binding = &info->bindings[i];
        write_line(writer, "int32_t %s%s; /* in binding %u, which is %s */", binding->name,
                   binding->count > 1 ? arena_format(writer->arena, "[%u]", binding->count) : "",
                   i + 1, binding->is_written ? "written" : "read");
    }
    write_close(writer, "};");
}

static const char *header_text(const Listing *l)
{
    Writer writer = {.arena = l->arena};
    const char *guard = upper_case(l->arena, l->name);
    write_line(&writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(&writer, "#ifndef %s_H\n#define %s_H", guard, guard);
    write_raw(&writer, "\n#include <solder/vulkan_kernels.h>\n"
                       "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    write_line(&writer, "extern const solder_vulkan_table %s;", l->name);
    for (size_t i = 0; i < l->table->shaders.count; i++)
        declare_shader(&writer, l->table->shaders.at[i], l->names[i]);
    write_raw(&writer, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    return writer_text(&writer);
}

/* ---- The tables ---- */

static void define_shader(Writer *writer, const solder_vulkan_shader *shader, const char *name)
{
    write_gap(writer);
    write_open(writer, "static const solder_vulkan_binding bindings_of_%s[] = {", name);
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        const solder_vulkan_binding *binding = &shader->bindings[i];
        write_line(writer, "{\"%s\", %u, %u, %s},", binding->name, binding->address, binding->count,
                   binding->is_written ? "true" : "false");
    }
    write_close(writer, "};");
    write_line(writer, "const solder_vulkan_shader %s = {\"%s\", bindings_of_%s, %u, %u, %u, %u};",
               name, shader->name, name, shader->binding_count, shader->argument_bytes,
               shader->shared_bytes, shader->shared_bytes_per_thread);
}

static void define_kernels(Writer *writer, const Listing *l)
{
    const KernelList *kernels = &l->table->kernels;
    const solder_vulkan_kernel *rows = l->table->table.kernels;
    for (size_t i = 0; i < kernels->count; i++) {
        write_tables(writer, kernels->at[i]);
        write_open(writer, "static const solder_vulkan_shader *const stages_of_%s[] = {",
                   kernels->at[i]->name);
        for (int stage = 0; stage < rows[i].info->stage_count; stage++)
            write_line(writer, "&%s,", c_name_of(l, rows[i].stages[stage]));
        write_close(writer, "};");
    }
    write_gap(writer);
    write_open(writer, "static const solder_vulkan_kernel kernels[] = {");
    for (size_t i = 0; i < kernels->count; i++)
        write_line(writer, "{\"%s\", &staged_%s, stages_of_%s, 0x%x, 0x%x, 0x%x, 0x%" PRIx64 "},",
                   rows[i].name, kernels->at[i]->name, kernels->at[i]->name, rows[i].slots,
                   rows[i].indices, rows[i].blocks, rows[i].block_types);
    write_line(writer, "{NULL, NULL, NULL, 0, 0, 0, 0},");
    write_close(writer, "};");
}

static void define_products(Writer *writer, const Listing *l)
{
    const TensorType *types = l->generated->program->table->types.at;
    write_gap(writer);
    write_open(writer, "static const solder_vulkan_product products[] = {");
    for (const solder_vulkan_product *row = l->table->table.products; row->shader; row++)
        write_line(writer, "{%s, &%s},",
                   type_constant(l->arena, l->generated->prefix, &types[row->type]),
                   c_name_of(l, row->shader));
    write_line(writer, "{0, NULL},");
    write_close(writer, "};");
}

static const char *source_text(const Listing *l)
{
    Writer writer = {.arena = l->arena};
    write_line(&writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(&writer, "#include \"%s.h\"", l->name);
    write_line(&writer, "#include \"%s.h\"", l->generated->prefix);
    write_gap(&writer);
    write_line(&writer, "#include <math.h>");
    write_gap(&writer);
    if (l->table->kernels.count > 0)
        write_formats(&writer, l->generated->program->table, l->generated->prefix);
    for (size_t i = 0; i < l->table->shaders.count; i++)
        define_shader(&writer, &l->table->shaders.at[i]->info, l->names[i]);
    define_kernels(&writer, l);
    define_products(&writer, l);
    write_gap(&writer);
    write_line(&writer, "const solder_vulkan_table %s = {kernels, products, %s};", l->name,
               l->table->table.has_ops ? "true" : "false");
    return writer_text(&writer);
}

/* ---- All files ---- */

static bool add_files(Arena *arena, const Generated *generated, const ShaderTable *table,
                      GeneratedFileList *files)
{
    if (!table)
        return false;
    Listing l = {arena, generated, table,
                 .name = arena_format(arena, "%s_vulkan%s", generated->prefix,
                                      table->table.has_ops ? "_ops" : "")};
    name_shaders(&l);
    APPEND(arena, files, (GeneratedFile){arena_format(arena, "%s.h", l.name), header_text(&l)});
    APPEND(arena, files, (GeneratedFile){arena_format(arena, "%s.c", l.name), source_text(&l)});
    for (size_t i = 0; i < table->shaders.count; i++) {
        const Shader *shader = table->shaders.at[i];
        APPEND(arena, files,
               (GeneratedFile){arena_format(arena, "%s" SHADER_SUFFIX, shader->info.name),
                               glsl_source(arena, shader)});
    }
    return true;
}

bool write_vulkan_files(Diagnostics *diagnostics, const Generated *generated,
                        GeneratedFileList *files)
{
    APPEND(diagnostics->arena, files,
           (GeneratedFile){GLSL_LIBRARY_NAME, (const char *)GLSL_LIBRARY});
    return add_files(diagnostics->arena, generated,
                     shaders_of_kernels(diagnostics, &generated->kernel_irs, generated->prefix),
                     files);
}

bool write_vulkan_op_files(Diagnostics *diagnostics, const Generated *generated,
                           GeneratedFileList *files)
{
    return add_files(diagnostics->arena, generated,
                     shaders_of_ops(diagnostics, generated->program->table, generated->prefix),
                     files);
}
