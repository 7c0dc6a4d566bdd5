/* Composes one stage, from its results down. */
#include "gen/kernel/composer.h"

/* What one port of an `out` stores: its value, or one side of a choice. */
typedef struct {
    const Binding *out;
    const Value *value;
    const Node *only_if;
    bool is_inverted;
} Target;

static void add_store(Composer *c, Target target, Context context, Port address, Node *node)
{
    address.array = bound_array(c, target.out);
    address.only_if = target.only_if;
    address.is_inverted = target.is_inverted;
    const Store store = {open_port(c, context, address), node,
                         .guard = presence_node(c, target.value)};
    APPEND(c->arena, &c->ir->stores, store);
}

static void assume_stage_count(Composer *c, const Value *value)
{
    if (c->part)
        assume_equal_counts(c, value, c->part->strides->step);
    else
        assume_same_count(c, value);
}

static void store_rows(Composer *c, Target target)
{
    const Value *step = target.value, *source = step_operand(step, 0);
    const Application application = {c, step, step->ops.at[0], {DOMAIN_ELEMENTS, c->part}, {NULL}};
    if (!is_always_needed(c, source, application.context))
        assume_stage_count(c, source);
    c->builder.guard = presence_node(c, step);
    c->builder.name = step->name;
    c->need = (Need){.when = step->present};
    Node *node = apply_formula(&application);
    if (!c->part)
        note_extent(c, source, step);
    add_store(c, target, application.context, row_address(&application), node);
}

/* Whether the kernel computes it, but only for another value that repeats or rearranges it. */
static bool is_only_mapped(const Composer *c, const Value *value)
{
    bool mapped = false;
    for (size_t i = 0; i < c->composed.count; i++) {
        if (c->composed.at[i]->value != value)
            continue;
        if (c->composed.at[i]->context.map == c->part)
            return false;
        mapped = true;
    }
    return mapped;
}

static void store_in_order(Composer *c, Target target)
{
    const Value *step = target.value;
    while ((step->kind == VALUE_VIEW || step->kind == VALUE_VIEWS) && !view_rearranges(step))
        step = step_operand(step, 0);
    const Context rows = {DOMAIN_ROWS, NULL}, elements = {DOMAIN_ELEMENTS, c->part};
    const bool per_row = c->per_row[step->index] || is_always_needed(c, step, rows);
    const Context context = per_row ? rows : elements;
    if (per_row && c->part)
        cannot_compose(c, step, "it has one element for each row, but '%s' is computed in parts",
                       c->part->name);
    if (is_only_mapped(c, step))
        cannot_compose(c, step,
                       "it is repeated, gathered, halved or sliced, so it cannot be an 'out' too");
    if (!per_row && !is_always_needed(c, step, context))
        assume_stage_count(c, target.value);
    c->need = (Need){.when = ALWAYS};
    Node *node = compose_value(c, target.value, context);
    if (!per_row && !c->part)
        note_extent(c, target.value, target.value);
    add_store(c, target, context, (Port){0}, node);
}

static bool stores_rows(const Composer *c, const Binding *out, const Value *value)
{
    return find_temporary(c, out) < 0 && !out->encoding && value->kind == VALUE_NODE &&
           value->ops.count == 1 && value->ops.at[0]->row;
}

static void store_target(Composer *c, Target target)
{
    (stores_rows(c, target.out, target.value) ? store_rows : store_in_order)(c, target);
}

/* The sides of `set_rows(y, rows, cache) or y` lie in different places, so each has a port. */
static void store(Composer *c, const Binding *out)
{
    const Value *value = out->value;
    const bool has_two_ports =
        value->kind == VALUE_EITHER && (stores_rows(c, out, step_operand(value, 0)) ||
                                        stores_rows(c, out, step_operand(value, 1)));
    const int side = has_two_ports ? find_telling_side(c, value) : -1;
    if (side < 0) {
        store_target(c, (Target){out, .value = value});
        return;
    }
    const Value *taken = step_operand(value, (size_t)side);
    const Node *is_taken = scalar_node(c, TERM_HAS, taken, NULL);
    store_target(c, (Target){out, taken, is_taken, false});
    store_target(c, (Target){out, step_operand(value, (size_t)(1 - side)), is_taken, true});
}

/* Results come before their operands, so an intermediate is stored as its users compute it. */
void compose_stage(Composer *c, const BindingList *outs, const PartList *parts)
{
    c->part = open_parts(c, parts);
    for (size_t index = c->rule->values.count; index-- > 0;)
        for (size_t i = 0; i < outs->count && !c->failed; i++)
            if (value_beneath_views(outs->at[i]->value)->index == index)
                store(c, outs->at[i]);
    for (size_t i = 0; i < c->ir->stores.count && !c->failed; i++) {
        const Port *target = c->ir->stores.at[i].port;
        if (port_may_be_quantized(target) && target->domain == DOMAIN_ROWS)
            cannot_compose(c, target->array->value,
                           "it has one element for each row, so it cannot be quantized");
        else if (port_may_be_quantized(target))
            assume_whole_blocks_stored(c, target);
    }
    assume_whole_idle_rows(c);
    if (!c->failed)
        check_sharing_is_safe(c);
}
