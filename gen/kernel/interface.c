#include "gen/kernel/interface.h"

#include "gen/kernel/node.h"
#include "gen/text/names.h"

#include <assert.h>
#include <string.h>

typedef struct {
    Arena *arena;
    KernelInterface *kernel;
    const KernelIr *ir;
    Names *names;
    LIST(solder_scalar_info) scalars;
    unsigned *uses; /* by port: SOLDER_SWEPT, SOLDER_SAMPLED and SOLDER_WRITTEN, or else NAMED */
} Describer;

enum {
    USED = SOLDER_SWEPT | SOLDER_SAMPLED | SOLDER_LOOKED_UP,
    NAMED = 1 << 30 /* as another's map or indices */
};

const char *format_type_name(solder_format format)
{
    static const char *const names[] = {"f32", "f16", "bf16", "i32", "i64"};
    return names[format];
}

unsigned port_formats(const Port *port)
{
    if (!port->array || port->is_map)
        return 1U << SOLDER_POSITION;
    const TypeSpan types = port_types(port);
    unsigned formats = 0;
    for (size_t i = 0; i < types.count; i++)
        for (int format = SOLDER_F32; format <= SOLDER_I64; format++)
            if (strcmp(types.at[i]->name.text, format_type_name((solder_format)format)) == 0)
                formats |= 1U << format;
    return formats;
}

static const char *claim(Describer *d, const char *name, const char *suffix)
{
    return names_claim(d->names,
                       c_identifier(d->arena, arena_format(d->arena, "%s%s", name, suffix)));
}

/* ---- Scalars ---- */

/* An unfused command has no scalars, so these come from its node. */
static solder_scalar_info node_scalar(const Op *op, const Term *term)
{
    if (term->kind == TERM_HAS)
        return (solder_scalar_info){
            SOLDER_HAS_OPERAND,
            .number = (int)(op_find_operand(op, term->value->name) - op->operands.at)};
    const Attribute *attribute = op_find_attribute(op, term->text);
    return (solder_scalar_info){attribute->is_float ? SOLDER_FLOAT_PARAM : SOLDER_INT_PARAM,
                                (int)attribute->slot,
                                0,
                                attribute->since,
                                attribute->until,
                                (float)attribute->default_value};
}

static solder_scalar_info command_scalar(const KernelIr *ir, size_t number)
{
    const Term *term = ir->command->scalars.at[number].term;
    if (ir->single)
        return node_scalar(ir->single, term);
    return (solder_scalar_info){term->sort == SORT_FLOAT  ? SOLDER_FLOAT_SCALAR
                                : term->sort == SORT_TYPE ? SOLDER_TYPE_SCALAR
                                                          : SOLDER_INT_SCALAR,
                                .number = (int)number};
}

static solder_scalar_info scalar_of(const KernelIr *ir, const Node *node)
{
    if (node->kind == NODE_SCALAR)
        return command_scalar(ir, node->number);
    return (solder_scalar_info){SOLDER_ARRAY_SIZE, (int)node->array->index,
                                .axis = (int)node->number};
}

static int find_scalar(const solder_kernel_info *info, solder_scalar_info wish)
{
    for (int i = 0; i < info->scalar_count; i++) {
        const solder_scalar_info *old = &info->scalars[i];
        if (old->source == wish.source && old->number == wish.number && old->axis == wish.axis)
            return i;
    }
    return -1;
}

bool scalar_varies(const solder_scalar_info *scalar)
{
    return scalar->source == SOLDER_FLOAT_SCALAR || scalar->source == SOLDER_FLOAT_PARAM;
}

int interface_scalar(const KernelInterface *kernel, const Node *node)
{
    return find_scalar(&kernel->info, scalar_of(kernel->ir, node));
}

int interface_term_count(const KernelInterface *kernel, const Axis *terms)
{
    return find_scalar(&kernel->info, command_scalar(kernel->ir, terms->scalar));
}

static void describe_scalars(Describer *d)
{
    KernelInterface *kernel = d->kernel;
    for (size_t i = 0; i < d->ir->nodes.count; i++) {
        const Node *node = d->ir->nodes.at[i];
        if ((node->kind != NODE_SCALAR && node->kind != NODE_SIZE) ||
            interface_scalar(kernel, node) >= 0)
            continue;
        APPEND(d->arena, &d->scalars, scalar_of(d->ir, node));
        APPEND(d->arena, &kernel->scalar_names,
               node->kind == NODE_SCALAR
                   ? claim(d, node->name, "")
                   : claim(d, node->array->name, arena_format(d->arena, "_ne%zu", node->number)));
        kernel->info.scalars = d->scalars.at;
        kernel->info.scalar_count++;
    }
}

/* ---- Ports ---- */

int interface_port(const KernelInterface *kernel, const Port *port)
{
    for (size_t i = 0; i < kernel->ports.count; i++)
        if (kernel->ports.at[i] == port)
            return (int)i;
    assert(!port);
    return -1;
}

static void note_use(Describer *d, const Port *port, unsigned use)
{
    if (!port || d->uses[port->index] & use)
        return;
    d->uses[port->index] |= use;
    note_use(d, port->outer, NAMED);
    note_use(d, port->ids, NAMED);
}

static void note_uses(Describer *d)
{
    const PlacedKernel *placed = d->kernel->placed;
    for (size_t i = 0; i < d->ir->stores.count; i++) {
        const Port *port = d->ir->stores.at[i].port;
        note_use(d, port,
                 SOLDER_WRITTEN | (port->domain == DOMAIN_ROWS ? SOLDER_SAMPLED : SOLDER_SWEPT));
    }
    for (size_t i = 0; i < placed->passes.count; i++)
        for (size_t k = 0; k < placed->passes.at[i].reads.count; k++)
            note_use(d, placed->passes.at[i].reads.at[k], SOLDER_SWEPT);
    for (size_t i = 0; i < placed->sampled.count; i++)
        note_use(d, placed->sampled.at[i], SOLDER_SAMPLED);
    for (size_t i = 0; i < placed->looked_up.count; i++)
        note_use(d, placed->looked_up.at[i], SOLDER_LOOKED_UP);
}

typedef enum { PORT_USED, PORT_OF_INDICES, PORT_OF_POSITIONS, PORT_IDLE } PortClass;

static PortClass class_of(const Describer *d, const Port *port)
{
    const unsigned uses = d->uses[port->index];
    return uses & USED    ? PORT_USED
           : !uses        ? PORT_IDLE
           : port->is_map ? PORT_OF_POSITIONS
                          : PORT_OF_INDICES;
}

static bool may_be_absent(const Array *array)
{
    return array && (value_may_be_absent(array->value) ||
                     (array->binding && binding_is_optional(array->binding)));
}

static unsigned flags_of(const Describer *d, const Port *port)
{
    const bool optional =
        may_be_absent(port->array) || may_be_absent(port->frame) || port->ids || port->only_if;
    const bool masked =
        optional || port->outer || port->kind == ADDRESS_AXES || port->kind == ADDRESS_COORDINATE;
    const bool listed = port->array && port->array->value->kind == VALUE_LIST;
    return (d->uses[port->index] & ~(unsigned)NAMED) |
           (port->domain == DOMAIN_ROWS ? SOLDER_BY_ROW : 0U) | (port->is_map ? SOLDER_MAPS : 0U) |
           (masked ? SOLDER_MASKED : 0U) | (listed ? SOLDER_LISTED : 0U) |
           (optional ? SOLDER_OPTIONAL : 0U) | (port->skips ? SOLDER_SKIPS : 0U) |
           (port->is_inverted ? SOLDER_UNLESS : 0U) |
           (port_may_be_quantized(port) ? SOLDER_QUANTIZED : 0U);
}

static solder_port_kind kind_of(const Port *port)
{
    switch (port->kind) {
    case ADDRESS_IN_ORDER:
        assert(port->array);
        return port->array->binding->layout == LAYOUT_CONTIGUOUS ? SOLDER_DENSE_PORT
                                                                 : SOLDER_AXES_PORT;
    case ADDRESS_ANYWHERE:
        return SOLDER_DENSE_PORT;
    case ADDRESS_AXES:
        return SOLDER_AXES_PORT;
    case ADDRESS_HALF:
        return port->axis == 0 ? SOLDER_GATE_PORT : SOLDER_UP_PORT;
    case ADDRESS_SLICE:
        return SOLDER_SLICE_PORT;
    case ADDRESS_WINDOW:
        return SOLDER_WINDOW_PORT;
    default:
        return SOLDER_COORDINATE_PORT;
    }
}

static solder_port_info describe_port(const Describer *d, const Port *port, int first)
{
    const KernelInterface *kernel = d->kernel;
    const Array *array = port->array ? port->array : port->frame;
    solder_port_info info = {kind_of(port),
                             flags_of(d, port),
                             (int)array->index,
                             port->frame ? (int)port->frame->index : -1,
                             "0123",
                             port->axis,
                             interface_port(kernel, port->outer),
                             interface_port(kernel, port->ids),
                             port->kind == ADDRESS_HALF
                                 ? find_scalar(&kernel->info, command_scalar(d->ir, port->swapped))
                                 : -1,
                             port->terms ? interface_term_count(kernel, port->terms) : -1,
                             port->terms ? port->terms->more : 0,
                             first,
                             port->only_if ? interface_scalar(kernel, port->only_if) : -1};
    if (port->strides)
        info.scalar = (int)port->strides->number;
    if (port->kind == ADDRESS_AXES)
        memcpy(info.axes, port->axes, sizeof info.axes);
    return info;
}

static void describe_ports(Describer *d)
{
    KernelInterface *kernel = d->kernel;
    solder_kernel_info *info = &kernel->info;
    note_uses(d);
    for (PortClass class = PORT_USED; class < PORT_IDLE; class ++)
        for (size_t i = 0; i < d->ir->ports.count; i++)
            if (class_of(d, d->ir->ports.at[i]) == class)
                APPEND(d->arena, &kernel->ports, d->ir->ports.at[i]);

    solder_port_info *ports = arena_alloc(d->arena, kernel->ports.count, sizeof *ports);
    for (size_t i = 0; i < kernel->ports.count; i++) {
        const Port *port = kernel->ports.at[i];
        const int instances = port->terms ? port->terms->most : 1;
        ports[i] = describe_port(d, port, info->instances);
        info->instances += instances;
        info->used_instances += class_of(d, port) == PORT_USED ? instances : 0;
        info->data_instances += class_of(d, port) <= PORT_OF_INDICES ? instances : 0;
        APPEND(d->arena, &kernel->port_names, claim(d, port->name, port->is_map ? "_map" : ""));
        APPEND(d->arena, &kernel->layout_names, claim(d, kernel->port_names.at[i], "_layout"));
    }
    info->ports = ports;
    info->port_count = (int)kernel->ports.count;
}

/* ---- The rest ---- */

static void describe_shapes(Describer *d)
{
    const KernelIr *ir = d->ir;
    solder_kernel_info *info = &d->kernel->info;
    solder_array_info *arrays = arena_alloc(d->arena, ir->arrays.count, sizeof *arrays);
    for (size_t i = 0; i < ir->arrays.count; i++) {
        const Array *array = ir->arrays.at[i];
        const solder_array_kind kind = array->is_temporary ? SOLDER_TEMPORARY
                                       : array->binding    ? SOLDER_PARAMETER
                                                           : SOLDER_SHAPE;
        arrays[i] = (solder_array_info){kind, (int)array->number, array->slot};
    }
    solder_extent_info *extents = arena_alloc(d->arena, ir->extents.count, sizeof *extents);
    for (size_t i = 0; i < ir->extents.count; i++) {
        const Extent *extent = &ir->extents.at[i];
        extents[i] = (solder_extent_info){
            (int)extent->shape->index,
            extent->present ? interface_scalar(d->kernel, extent->present) : -1, extent->gives_rows,
            extent->counts};
    }
    info->arrays = arrays;
    info->extents = extents;
    info->extent_count = (int)ir->extents.count;
}

static const solder_type *type_numbers(Arena *arena, const OpTable *table)
{
    solder_type *types = arena_alloc(arena, SOLDER_I64 + 1, sizeof *types);
    for (int format = SOLDER_F32; format <= SOLDER_I64; format++) {
        const TensorType *type = table_find_type(table, format_type_name((solder_format)format));
        types[format] = type ? (solder_type)(type - table->types.at) : SOLDER_TYPE_UNKNOWN;
    }
    return types;
}

static int cost_of(const KernelIr *ir)
{
    int cost = 2 * (int)ir->stores.count;
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        const int each = node_calls_function(node) ? 8 : node->kind == NODE_LOAD ? 2 : 1;
        if (node_is_per_element(node))
            cost += each * (node_is_per_term(node) ? node->axis->most / 4 + 1 : 1);
    }
    return cost;
}

KernelInterface *kernel_interface(Names *names, const PlacedKernel *placed, const char *prefix)
{
    Arena *arena = names->arena;
    const KernelIr *ir = placed->ir;
    KernelInterface *kernel = NEW(arena, KernelInterface);
    *kernel = (KernelInterface){placed, ir, ir->kernel->name, prefix,
                                .info = {type_numbers(arena, ir->table), .cost = cost_of(ir),
                                         .gathers = placed->looked_up.count > 0}};
    Describer d = {arena, kernel, ir, names,
                   .uses = arena_alloc(arena, ir->ports.count, sizeof *d.uses)};
    kernel->call_name = claim(&d, "call", "");
    kernel->grid_name = claim(&d, "grid", "");
    describe_scalars(&d);
    describe_ports(&d);
    describe_shapes(&d);
    kernel->info.kept = (int)placed->positional.shared.count;
    for (size_t i = 0; i < placed->passes.count; i++) {
        const Pass *pass = &placed->passes.at[i];
        kernel->info.kept += (int)(pass->kept.count + pass->shuffles.count);
        kernel->info.gathers |= pass->shuffles.count > 0;
    }
    return kernel;
}
