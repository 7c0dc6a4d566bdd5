/* The start of a CPU kernel, which alone looks at shapes and strides. */
#include "gen/kernel/cpu_frame.h"

const char *cpu_array_text(Arena *arena, const Array *array, const char *element)
{
    if (!array->binding)
        return arena_format(arena, "solder_passed_shape(call, %zu)", array->number);
    return arena_format(arena, "solder_bound_array(call, formats, %zu, %s)", array->number,
                        element);
}

static const Code *define_array(CpuFrame *frame, const Array *array, const char *element)
{
    return cpu_define(frame, "const solder_array", array->name,
                      array->binding ? "_tensor" : "_shape", 0,
                      CPU(frame, "%s", cpu_array_text(frame->arena, array, element)));
}

static const Code *array_of(CpuFrame *frame, const Port *port)
{
    const Array *array = port->array;
    if (array->value->kind == VALUE_LIST)
        return define_array(frame, array, frame->turn->text);
    if (!port->is_map || !array->binding)
        return frame->arrays[array->index];
    return cpu_define(frame, "const solder_array", port->name, "_shape", 0,
                      CPU(frame, "solder_shape_of($)", frame->arrays[array->index]));
}

static const Code *opening(CpuFrame *frame, const Port *port, const Code *array)
{
    const Code *self = cpu_port(frame, port), *outer = cpu_port(frame, port->outer);
    const Code *shape = port->frame ? frame->arrays[port->frame->index] : array;
    switch (port->kind) {
    case ADDRESS_IN_ORDER:
        if (port->array->binding->layout == LAYOUT_CONTIGUOUS)
            return CPU(frame, "solder_open_dense($, &$, $)", self, array, outer);
        return CPU(frame, "solder_open($, &$, $, &$, \"0123\")", self, array, outer, shape);
    case ADDRESS_AXES:
        return CPU(frame, "solder_open($, &$, $, &$, \"%s\")", self, array, outer, shape,
                   port->axes);
    case ADDRESS_HALF:
        return CPU(frame, "solder_open_half($, &$, $, &$, $)", self, array, outer, shape,
                   cpu_value(frame, port->last));
    case ADDRESS_SLICE:
        return CPU(frame, "solder_open_slice($, &$, $, %d, $)", self, array, outer, port->axis,
                   frame->turn);
    default:
        return CPU(frame, "solder_open_coordinate($, $, &$, %d)", self, outer, shape, port->axis);
    }
}

static bool is_tiled(const KernelIr *ir, const Port *port)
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

static void open_one(CpuFrame *frame, const Port *port)
{
    const Code *array = port->kind == ADDRESS_COORDINATE ? NULL : array_of(frame, port);
    ir_do(frame->f, opening(frame, port, array));
    if (port->ids)
        ir_do(frame->f, CPU(frame, "solder_pick($, &$, %d, $)", cpu_port(frame, port), array,
                            port->axis, cpu_port(frame, port->ids)));
    if (!is_tiled(frame->ir, port))
        return;
    ir_do(frame->f, CPU(frame, "solder_attach(&$, $)", frame->walk, cpu_port(frame, port)));
    frame->tiles += port->loop ? (size_t)port->loop->most : 1;
}

static void open_ports(CpuFrame *frame)
{
    const PortList *ports = &frame->ir->opened;
    for (size_t i = 0; i < ports->count; i++) {
        const Port *port = ports->at[i];
        frame->ports[port->index] =
            cpu_define(frame, "solder_port", port->name, port->is_map ? "_map" : "_port",
                       port->loop ? port->loop->most : 0, NULL);
    }
    for (size_t i = 0; i < ports->count; i++) {
        const Loop *loop = ports->at[i]->loop;
        if (loop && (i == 0 || ports->at[i - 1]->loop != loop))
            cpu_open_turns(frame, loop);
        open_one(frame, ports->at[i]);
        if (loop && (i + 1 == ports->count || ports->at[i + 1]->loop != loop))
            ir_end(frame->f);
    }
}

void cpu_lower_entry(CpuFrame *frame)
{
    const KernelIr *ir = frame->ir;
    for (size_t i = 0; i < ir->loaded.count; i++)
        frame->arrays[ir->loaded.at[i]->index] = define_array(frame, ir->loaded.at[i], "0");
    cpu_define_all(frame, &ir->entry);
    frame->f->paragraph = true;
    open_ports(frame);
    for (size_t i = 0; i < ir->passes.count; i++)
        for (size_t k = 0; k < ir->passes.at[i].kept.count; k++, frame->rows++) {
            const Node *node = ir->passes.at[i].kept.at[k];
            frame->kept_rows[node->index] = cpu_define(
                frame, "float *const", node->name, "_row", 0,
                CPU(frame, "solder_take_room(&$, $.row_length)", frame->walk, frame->walk));
        }
}
