/* Composes one stage, from its results down. */
#include "gen/kernel/composer.h"

Node *cannot_compose(Composer *c, const Value *step, const char *format, ...)
{
    if (!c->failed) {
        va_list arguments;
        va_start(arguments, format);
        const char *name = step->named || step->ops.count == 0
                               ? arena_format(c->arena, "'%s'", step->name)
                               : arena_format(c->arena, "this %s", value_op_names(c->arena, step));
        report_error(c->diagnostics, step->span, "Solder cannot write a kernel with %s: %s", name,
                     arena_vformat(c->arena, format, arguments));
        va_end(arguments);
        report_note(c->diagnostics, c->command->span,
                    "split this into two commands, or write the kernel yourself and 'emit' it");
    }
    c->failed = true;
    return node_constant(&c->builder, 0);
}

void note_extent(Composer *c, const Value *shape, const Value *step, bool gives_rows)
{
    if (gives_rows)
        assume_same_rows(c, c->origins[step->index] == c->origins[shape->index] ? step : shape);
    for (size_t i = 0; i < c->ir->extents.count; i++) {
        const Extent *old = &c->ir->extents.at[i];
        if (old->gives_rows >= gives_rows &&
            (!old->present || old->present == presence_node(c, step)))
            return;
    }
    const Extent extent = {shape_array(c, shape), presence_node(c, step), gives_rows};
    APPEND(c->arena, &c->ir->extents, extent);
}

static void add_store(Composer *c, const Binding *out, const Port *port, Node *node)
{
    const Store store = {.port = port, .value = node, .guard = presence_node(c, out->value)};
    APPEND(c->arena, &c->ir->stores, store);
}

static void store_rows(Composer *c, const Binding *out, const Value *step)
{
    const Application application = {c, step, step->ops.at[0], {DOMAIN_ELEMENTS, NULL}, {NULL}};
    const Value *source = step_operand(step, 0);
    if (!was_composed(c, source, application.context))
        assume_same_count(c, source);
    c->builder.guard = presence_node(c, step);
    c->builder.name = step->name;
    Node *node = apply_formula(&application);
    note_extent(c, source, step, false);
    add_store(c, out, open_row_target(&application, bound_array(c, out)), node);
}

/* Whether the kernel computes it, but only for another value that repeats or rearranges it. */
static bool is_only_mapped(const Composer *c, const Value *value)
{
    bool mapped = false;
    for (size_t i = 0; i < c->composed.count; i++) {
        if (c->composed.at[i].value != value)
            continue;
        if (!c->composed.at[i].context.map)
            return false;
        mapped = true;
    }
    return mapped;
}

static void store_in_order(Composer *c, const Binding *out, const Value *step)
{
    const Context rows = {DOMAIN_ROWS, NULL}, elements = {DOMAIN_ELEMENTS, NULL};
    const bool per_row = c->per_row[step->index] || was_composed(c, step, rows);
    const Context context = per_row ? rows : elements;
    if (is_only_mapped(c, step))
        cannot_compose(c, step,
                       "it is repeated, gathered, halved or sliced, so it cannot be an 'out' too");
    if (!per_row && !was_composed(c, step, context))
        assume_same_count(c, out->value);
    Node *node = compose_value(c, out->value, context);
    if (!per_row)
        note_extent(c, out->value, out->value, false);
    add_store(c, out, open_port(c, context, (Port){.array = bound_array(c, out)}), node);
}

static void store(Composer *c, const Binding *out)
{
    const Value *value = out->value;
    if (find_temporary(c, out) < 0 && value->kind == VALUE_NODE && value->ops.count == 1 &&
        value->ops.at[0]->row)
        store_rows(c, out, value);
    else
        store_in_order(c, out, value_beneath_views(value));
}

/* Results come before their operands, so an intermediate is stored as its users compute it. */
void compose_stage(Composer *c, const BindingList *outs)
{
    for (size_t index = c->rule->values.count; index-- > 0;)
        for (size_t i = 0; i < outs->count && !c->failed; i++)
            if (value_beneath_views(outs->at[i]->value)->index == index)
                store(c, outs->at[i]);
    if (!c->failed)
        check_sharing_is_safe(c);
}
