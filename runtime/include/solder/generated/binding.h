/* Binds a generated kernel to one call: its scalars, its extent and its ports. */
#ifndef SOLDER_GENERATED_BINDING_H
#define SOLDER_GENERATED_BINDING_H

#include <solder/generated/kernel_info.h>
#include <solder/tables.h>
#include <solder/walk.h>

/* `element` picks one of a list. An array that is no list has only the first. */
static inline solder_array solder_array_of(const solder_kernel_info *info, const solder_call *call,
                                           int array, int64_t element)
{
    const size_t number = (size_t)info->arrays[array].number;
    if (info->arrays[array].kind != SOLDER_PARAMETER)
        return solder_passed_shape(call, number);
    return solder_bound_array(call, info->formats, number, element);
}

SOLDER_SHARED solder_scalar solder_node_param(const solder_command *command,
                                              const solder_scalar_info *param)
{
    const solder_graph *graph = solder_plan_graph(solder_command_plan(command));
    solder_tensor_info node;
    solder_scalar value = {0};
    node.size = sizeof node;
    solder_graph_get(graph, solder_command_node_id(command), &node);
    const uint32_t release = solder_graph_release(graph);
    if (release >= param->since && (param->until == 0 || release < param->until))
        value.integer = (size_t)param->number < node.param_count ? node.params[param->number] : 0;
    else if (param->source == SOLDER_FLOAT_PARAM)
        value.real = param->otherwise;
    else
        value.integer = (int32_t)param->otherwise;
    return value;
}

SOLDER_SHARED solder_scalar solder_scalar_of(const solder_kernel_info *info,
                                             const solder_call *call, int scalar)
{
    const solder_scalar_info *from = &info->scalars[scalar];
    size_t number = (size_t)from->number, count = 0;
    solder_scalar value = {0};
    switch (from->source) {
    case SOLDER_INT_SCALAR:
        value.integer = (int32_t)solder_command_int(call->command, number);
        return value;
    case SOLDER_FLOAT_SCALAR:
        value.real = (float)solder_command_float(call->command, number);
        return value;
    case SOLDER_TYPE_SCALAR:
        value.integer =
            (int32_t)solder_format_of(info->formats, solder_command_int(call->command, number));
        return value;
    case SOLDER_ARRAY_SIZE:
        value.real = (float)solder_array_of(info, call, from->number, 0).ne[from->axis];
        return value;
    case SOLDER_HAS_OPERAND:
        solder_command_find(call->command, number, &count);
        value.integer = count > 0;
        return value;
    default:
        return solder_node_param(call->command, from);
    }
}

SOLDER_SHARED solder_extent solder_extent_of(const solder_kernel_info *info,
                                             const solder_call *call)
{
    solder_extent extent = {0, 0};
    for (const solder_extent_info *e = info->extents; e < info->extents + info->extent_count; e++) {
        if (e->present >= 0 && !solder_scalar_of(info, call, e->present).integer)
            continue;
        const int64_t count = extent.count;
        solder_extend(&extent, solder_array_of(info, call, e->array, 0), e->gives_rows);
        extent.count = e->counts ? extent.count : count;
    }
    return extent;
}

/* How many of a port's instances a call has. */
static inline int solder_instance_count(const solder_port_info *port, const solder_scalar *scalars)
{
    return port->terms < 0 ? 1 : scalars[port->terms].integer + port->more_terms;
}

/* A call, and the memory for what is found out about it. */
typedef struct solder_bound_kernel {
    const solder_kernel_info *info;
    const solder_call *call;
    solder_scalar *scalars;   /* info->scalar_count */
    solder_port *ports;       /* info->instances */
    char *const *temporaries; /* by slot */
    solder_extent extent;
    int64_t longest_tile; /* a port that repeats at most so many elements need not be linear */
    int64_t granule;      /* its positions must be shared out in runs of so many */
} solder_bound_kernel;

enum { SOLDER_ENCODED_BLOCK = 32 }; /* the elements in a block that a kernel can write */

static inline solder_port *solder_instance(const solder_bound_kernel *kernel, int port, int term)
{
    const solder_port_info *ports = kernel->info->ports;
    return port < 0 ? NULL : &kernel->ports[ports[port].first + (ports[port].terms < 0 ? 0 : term)];
}

SOLDER_SHARED void solder_open_window(solder_port *port, const solder_array *array,
                                      const solder_port *outer, const solder_array *frame,
                                      const solder_command *command, size_t first)
{
    const bool empty = solder_array_count(array) == 0 || solder_array_count(frame) == 0;
    solder_port_start(port, array, outer, empty);
    if (empty)
        return;
    for (size_t axis = 0; axis < 4; axis++)
        solder_port_add_axis(port, frame->ne[axis], solder_command_int(command, first + axis));
    port->start = solder_command_int(command, first + 4);
}

/* Makes an array of a quantized type SOLDER_BLOCKS, with `strides` as its own. Returns the type. */
SOLDER_SHARED solder_type solder_take_blocks(const solder_call *call, size_t parameter,
                                             solder_array *array, int64_t *strides)
{
    size_t count = 0;
    const solder_type type =
        call->windows[solder_command_find(call->command, parameter, &count)].type;
    const solder_dialect *dialect =
        solder_graph_dialect(solder_plan_graph(solder_command_plan(call->command)));
    strides[0] = 1;
    for (int axis = 1; axis < 4; axis++)
        strides[axis] = array->nb[axis] / dialect->types[type].block_bytes *
                        dialect->types[type].block_elements;
    array->nb = strides;
    array->format = SOLDER_BLOCKS;
    return type;
}

/* Most ports have the frame of the one before. */
typedef struct solder_last_frame {
    int number;
    solder_array array;
} solder_last_frame;

static inline void solder_open_instance(const solder_bound_kernel *kernel,
                                        const solder_port_info *info, int term,
                                        solder_last_frame *last)
{
    solder_port *port = &kernel->ports[info->first + term];
    const solder_port *outer = solder_instance(kernel, info->outer, term);
    const int element = info->flags & SOLDER_LISTED ? term : 0;
    solder_array array = solder_array_of(kernel->info, kernel->call, info->array, element);
    if (kernel->info->arrays[info->array].kind == SOLDER_TEMPORARY) {
        array.data = kernel->temporaries[kernel->info->arrays[info->array].slot];
        array.format = SOLDER_F32;
    }
    int64_t strides[4];
    if (info->flags & SOLDER_QUANTIZED && array.format == SOLDER_ABSENT && array.nb)
        port->type = solder_take_blocks(
            kernel->call, (size_t)kernel->info->arrays[info->array].number, &array, strides);
    if (info->flags & SOLDER_MAPS)
        array = solder_shape_of(array);
    if (info->only_if >= 0 &&
        !kernel->scalars[info->only_if].integer == !(info->flags & SOLDER_UNLESS))
        array.ne[0] = 0;
    if (info->frame >= 0 && info->frame != last->number) {
        last->number = info->frame;
        last->array = solder_array_of(kernel->info, kernel->call, info->frame, 0);
    }
    const solder_array *frame = info->frame < 0 ? &array : &last->array;

    if (info->kind == SOLDER_DENSE_PORT)
        solder_open_dense(port, &array, outer);
    else if (info->kind == SOLDER_AXES_PORT)
        solder_open(port, &array, outer, frame, info->axes);
    else if (info->kind == SOLDER_SLICE_PORT)
        solder_open_slice(port, &array, outer, info->axis, term);
    else if (info->kind == SOLDER_COORDINATE_PORT)
        solder_open_coordinate(port, outer, frame, info->axis);
    else if (info->kind == SOLDER_WINDOW_PORT)
        solder_open_window(port, &array, outer, frame, kernel->call->command, (size_t)info->scalar);
    else
        solder_open_half(port, &array, outer, frame,
                         !kernel->scalars[info->scalar].integer == (info->kind == SOLDER_UP_PORT));
    if (info->ids >= 0)
        solder_pick(port, &array, info->axis, solder_instance(kernel, info->ids, term));
}

/* Fills in the scalars, the ports and the extent. It looks at no data. */
SOLDER_SHARED void solder_bind_kernel(solder_bound_kernel *kernel)
{
    const solder_kernel_info *info = kernel->info;
    kernel->extent = solder_extent_of(info, kernel->call);
    for (int i = 0; i < info->scalar_count; i++)
        kernel->scalars[i] = solder_scalar_of(info, kernel->call, i);
    kernel->granule = 1;
    solder_last_frame last = {-1, {NULL, NULL, {0, 0, 0, 0}, SOLDER_ABSENT}};
    for (const solder_port_info *port = info->ports; port < info->ports + info->port_count;
         port++) {
        for (int term = 0; term < solder_instance_count(port, kernel->scalars); term++)
            solder_open_instance(kernel, port, term, &last);
        if (port->flags & SOLDER_WRITTEN && kernel->ports[port->first].format == SOLDER_BLOCKS)
            kernel->granule = SOLDER_ENCODED_BLOCK;
    }
}

/* Of a port that is SOLDER_LOOKED_UP. */
static inline int64_t solder_lookup_count(const solder_port *port)
{
    return port->format == SOLDER_ABSENT ? 0 : port->rank == 0 ? 1 : port->size[0];
}

/* For visiting each instance that a call has. */
typedef struct solder_visit {
    const solder_port_info *info;
    int number, end; /* of the instance, and past the port's last */
} solder_visit;

static inline bool solder_visit_next(const solder_bound_kernel *kernel, solder_visit *visit)
{
    const solder_kernel_info *info = kernel->info;
    for (visit->number++; visit->number >= visit->end;) {
        visit->info = visit->info ? visit->info + 1 : info->ports;
        if (visit->info == info->ports + info->port_count)
            return false;
        visit->number = visit->info->first;
        visit->end = visit->number + solder_instance_count(visit->info, kernel->scalars);
    }
    return true;
}

#define SOLDER_EACH_INSTANCE(visit, kernel) \
    for (solder_visit visit = {NULL, 0, 0}; solder_visit_next(kernel, &(visit));)

#endif
