/* The start of a CPU kernel, or of a CUDA kernel's launcher, which alone looks at shapes and
 * strides. */
#include "gen/kernel/frame.h"
#include "gen/match/emit/dialect.h"

/* A call that gives the array; `element` matters for a list. */
static const char *array_text(Arena *arena, const Array *array, const char *element)
{
    if (!array->binding)
        return arena_format(arena, "solder_passed_shape(call, %zu)", array->number);
    return arena_format(arena, "solder_bound_array(call, formats, %zu, %s)", array->number,
                        element);
}

static const Code *define_array(KernelFrame *frame, const Array *array, const char *element)
{
    return kernel_define(frame, "const solder_array", array->name,
                         array->binding ? "_tensor" : "_shape", 0,
                         TEXT(frame, "%s", array_text(frame->arena, array, element)));
}

static const Code *array_of(KernelFrame *frame, const Port *port)
{
    const Array *array = port->array;
    if (array->value->kind == VALUE_LIST)
        return define_array(frame, array, frame->turn->text);
    if (!port->is_map || !array->binding)
        return frame->arrays[array->index];
    return kernel_define(frame, "const solder_array", port->name, "_shape", 0,
                         TEXT(frame, "solder_shape_of($)", frame->arrays[array->index]));
}

static const Code *opening(KernelFrame *frame, const Port *port, const Code *array)
{
    const Code *self = kernel_port(frame, port), *outer = kernel_port(frame, port->outer);
    const Code *shape = port->frame ? frame->arrays[port->frame->index] : array;
    switch (port->kind) {
    case ADDRESS_IN_ORDER:
        if (port->array->binding->layout == LAYOUT_CONTIGUOUS)
            return TEXT(frame, "solder_open_dense($, &$, $)", self, array, outer);
        return TEXT(frame, "solder_open($, &$, $, &$, \"0123\")", self, array, outer, shape);
    case ADDRESS_AXES:
        return TEXT(frame, "solder_open($, &$, $, &$, \"%s\")", self, array, outer, shape,
                    port->axes);
    case ADDRESS_HALF:
        return TEXT(frame, "solder_open_half($, &$, $, &$, $)", self, array, outer, shape,
                    kernel_value(frame, port->last));
    case ADDRESS_SLICE:
        return TEXT(frame, "solder_open_slice($, &$, $, %d, $)", self, array, outer, port->axis,
                    frame->turn);
    default:
        return TEXT(frame, "solder_open_coordinate($, $, &$, %d)", self, outer, shape, port->axis);
    }
}

bool port_is_swept(const KernelIr *ir, const Port *port)
{
    for (size_t i = 0; i < ir->passes.count; i++) {
        const Pass *pass = &ir->passes.at[i];
        for (size_t k = 0; k < pass->reads.count; k++)
            if (pass->reads.at[k] == port)
                return true;
        for (size_t k = 0; k < pass->stores.count; k++)
            if (pass->stores.at[k].port == port)
                return true;
    }
    return false;
}

static void open_one(KernelFrame *frame, const Port *port)
{
    const Code *array = port->kind == ADDRESS_COORDINATE ? NULL : array_of(frame, port);
    ir_do(frame->f, opening(frame, port, array));
    if (port->ids)
        ir_do(frame->f, TEXT(frame, "solder_pick($, &$, %d, $)", kernel_port(frame, port), array,
                             port->axis, kernel_port(frame, port->ids)));
    if (frame->target->opened)
        frame->target->opened(frame, port);
}

static void open_ports(KernelFrame *frame)
{
    const PortList *ports = &frame->ir->opened;
    for (size_t i = 0; i < ports->count; i++) {
        const Port *port = ports->at[i];
        frame->ports[port->index] =
            kernel_define(frame, "solder_port", port->name, port->is_map ? "_map" : "_port",
                          port->loop ? port->loop->most : 0, NULL);
    }
    for (size_t i = 0; i < ports->count; i++) {
        const Loop *loop = ports->at[i]->loop;
        if (loop && (i == 0 || ports->at[i - 1]->loop != loop))
            kernel_open_turns(frame, loop);
        open_one(frame, ports->at[i]);
        if (loop && (i + 1 == ports->count || ports->at[i + 1]->loop != loop))
            ir_end(frame->f);
    }
}

void kernel_lower_entry(KernelFrame *frame)
{
    const KernelIr *ir = frame->ir;
    for (size_t i = 0; i < ir->loaded.count; i++)
        frame->arrays[ir->loaded.at[i]->index] = define_array(frame, ir->loaded.at[i], "0");
    kernel_define_all(frame, &ir->entry);
    frame->f->paragraph = true;
    open_ports(frame);
}

void emit_formats(Writer *writer, const OpTable *table, const char *prefix)
{
    static const char *const names[] = {"f32", "f16", "bf16", "i32", "i64"};
    write_line(writer, "/* By solder_format. */");
    write_open(writer, "static const solder_type formats[] = {");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const TensorType *type = table_find_type(table, names[i]);
        write_line(writer, "%s,",
                   type ? type_constant(writer->arena, prefix, type) : "SOLDER_TYPE_UNKNOWN");
    }
    write_close(writer, "};");
    write_gap(writer);
}

void emit_extent(Writer *writer, const KernelIr *ir)
{
    write_gap(writer);
    write_line(writer, "static solder_extent extent_of_%s(const solder_call *call)",
               ir->kernel->name);
    write_open(writer, "{");
    write_line(writer, "solder_extent extent = {0, 0};");
    for (size_t i = 0; i < ir->extents.count; i++) {
        const Extent *extent = &ir->extents.at[i];
        if (extent->present)
            write_open(writer, "if (solder_command_int(call->command, %zu /* %s */))",
                       extent->present->number, extent->present->name);
        write_line(writer, "solder_extend(&extent, %s /* %s */, %s);",
                   array_text(writer->arena, extent->shape, "0"), extent->shape->name,
                   extent->gives_rows ? "true" : "false");
        writer->depth -= extent->present ? 1 : 0;
    }
    write_line(writer, "return extent;");
    write_close(writer, "}");
}
