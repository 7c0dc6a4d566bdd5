/* The text of PREFIX_kernels.c. */
#include "gen/kernel/cpu.h"
#include "gen/kernel/frame.h"
#include "gen/match/emit/function.h"

#include <string.h>

/* Roughly how many vector operations an element takes. */
static size_t cost_of(const KernelIr *ir)
{
    size_t cost = 2 * ir->stores.count;
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        const size_t each = node->kind == NODE_FUNCTION ? 8 : node->kind == NODE_LOAD ? 2 : 1;
        if (node->rate == RATE_ELEMENT)
            cost += each * (node->varies_in ? (size_t)node->varies_in->most / 4 + 1 : 1);
    }
    return cost;
}

static void open_function(Writer *writer, const char *format, const char *name)
{
    write_gap(writer);
    const char *hole = strchr(format, '$');
    write_line(writer, "%.*s%s%s", (int)(hole - format), format, name, hole + 1);
    write_open(writer, "{");
}

static void emit_callbacks(Writer *writer, const CpuKernel *kernel)
{
    const char *name = kernel->ir->kernel->name;
    emit_extent(writer, kernel->ir);
    open_function(writer, "static size_t split_$(const solder_call *call, size_t workers)", name);
    write_line(writer, "return solder_block_count(extent_of_%s(call), %zu, workers);", name,
               cost_of(kernel->ir));
    write_close(writer, "}");

    open_function(writer, "static int run_$(const solder_call *call, size_t block, size_t blocks)",
                  name);
    write_line(writer, "return SOLDER_WIDEST(compute_%s)(call, extent_of_%s(call), block, blocks);",
               name, name);
    write_close(writer, "}");

    open_function(writer, "static size_t room_for_$(const solder_call *call, size_t blocks)", name);
    write_line(writer, "(void)blocks;");
    write_line(writer, "return solder_room_bytes(extent_of_%s(call), %zu, %zu);", name,
               kernel->tiles, kernel->rows);
    write_close(writer, "}");
}

static void emit_width(Writer *writer, const char *prefix, int lanes)
{
    write_line(writer, "#define SOLDER_LANES %d", lanes);
    write_line(writer, "#include \"%s_kernels.c\"", prefix);
    write_line(writer, "#undef SOLDER_LANES");
}

static const Stretch *emit_computations(Writer *writer, const OpTable *table,
                                        const CpuKernelList *kernels, const char *prefix)
{
    write_raw(writer, "#ifdef SOLDER_LANES /* The rest of this file includes this part once for "
                      "each vector width. */\n\n#include <solder/tile.h>\n");
    Stretch *stretches = arena_alloc(writer->arena, kernels->count, sizeof *stretches);
    for (size_t i = 0; i < kernels->count; i++) {
        write_gap(writer);
        write_quote(writer, kernels->at[i].ir->kernel->rule->syntax->span);
        stretches[i].start = writer->length;
        emit_function(writer, kernels->at[i].compute, false);
        stretches[i].end = writer->length;
    }
    write_raw(writer, "\n#else\n\n");
    write_line(writer, "#include \"%s.h\"", prefix);
    write_raw(writer, "\n#include <solder/walk.h>\n\n");
    emit_formats(writer, table, prefix);
    emit_width(writer, prefix, 4);
    write_line(writer, "#if SOLDER_X86");
    emit_width(writer, prefix, 8);
    emit_width(writer, prefix, 16);
    write_line(writer, "#endif");
    return stretches;
}

static void emit_table(Writer *writer, const CpuKernelList *kernels, const char *prefix)
{
    write_gap(writer);
    write_open(writer, "const solder_cpu_kernel %s_cpu_kernels[] = {", prefix);
    for (size_t i = 0; i < kernels->count; i++) {
        const char *name = kernels->at[i].ir->kernel->name;
        write_line(writer, "{\"%s\", split_%s, run_%s, room_for_%s},", name, name, name, name);
    }
    write_line(writer, "{NULL, NULL, NULL, NULL},");
    write_close(writer, "};");
}

const Stretch *emit_cpu_kernels(Writer *writer, const OpTable *table, const CpuKernelList *kernels,
                                const char *prefix)
{
    write_line(writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_gap(writer);
    if (kernels->count == 0) {
        write_line(writer, "#include \"%s.h\"", prefix);
        emit_table(writer, kernels, prefix);
        return NULL;
    }
    const Stretch *stretches = emit_computations(writer, table, kernels, prefix);
    for (size_t i = 0; i < kernels->count; i++)
        emit_callbacks(writer, &kernels->at[i]);
    emit_table(writer, kernels, prefix);
    write_raw(writer, "\n#endif\n");
    return stretches;
}
