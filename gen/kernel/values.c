/* Follows a rule's values from a result down to the kernel's inputs. */
#include "gen/kernel/composer.h"

#include <solder/graph.h>

Node *load_node(Composer *c, const Port *port, const Axis *axis)
{
    axis = port->terms ? port->terms : port->domain == DOMAIN_ROWS ? c->ir->rows : axis;
    return node_make(&c->builder,
                     (Node){NODE_LOAD, SORT_FLOAT, .port = port, .axis = axis, .name = port->name});
}

static Node *rounded(Composer *c, const Value *value, Node *node)
{
    if (!may_be_narrow(c, value))
        return node;
    assume_float(c, value);
    Node *type = scalar_node(c, TERM_TYPE, value, NULL);
    const char *name = arena_format(c->arena, "%s_rounded", value->name);
    return node_make(&c->builder, (Node){NODE_ROUND, SORT_FLOAT, {node, type}, .name = name});
}

Node *fetch_value(Composer *c, const Value *value, Context context, Port address, const Axis *axis)
{
    const Binding *input = find_input(c, value);
    if (input) {
        address.array = bound_array(c, input);
        return load_node(c, open_port(c, context, address), axis);
    }
    if (address.kind != ADDRESS_IN_ORDER) {
        address.array = shape_array(c, value);
        address.is_map = true;
        address.name = value->name;
        context.map = open_port(c, context, address);
    }
    return rounded(c, value, compose_value(c, value, context));
}

static Node *compose_view(Composer *c, const Value *view, Context context)
{
    const Value *whole = step_operand(view, 0);
    if (view_rearranges(view))
        context.map = open_view(c, view, context, &whole);
    return compose_value(c, whole, context);
}

static Node *compose_either(Composer *c, const Value *either, Context context)
{
    const int side = find_telling_side(c, either);
    if (side < 0)
        return cannot_compose(c, either,
                              "both sides are there anyway, so it cannot tell which one matched");
    const Value *taken = step_operand(either, (size_t)side);
    const Truth chosen[] = {logic_not(c->rule->logic, either->second), either->second};
    c->need.when = chosen[1 - side];
    Node *other = compose_value(c, step_operand(either, (size_t)(1 - side)), context);
    c->need.when = chosen[side];
    Node *node = compose_value(c, taken, context);
    return node_select(&c->builder, scalar_node(c, TERM_HAS, taken, NULL), node, other);
}

/* The stage's own map leads from the operand's positions to the step's, so it is undone here. */
static Node *compose_side(Composer *c, const Value *step, Context context)
{
    const Context inside = {context.domain, context.map->outer};
    const Value *side = step_operand(step, (size_t)context.map->axis);
    return fetch_value(c, side, inside, (Port){0}, c->ir->columns);
}

static Node *compose_op(Composer *c, const Value *step, const Op *op, Context context)
{
    if (op_is_product(op))
        return cannot_compose(c, step, "a product cannot be one of a set of ops");
    if (op->row)
        return cannot_compose(c, step,
                              "it writes only some rows, so it can be stored but not used");
    if (step_has_parts(step) &&
        !(context.map && context.map->strides && context.map->strides->step == step))
        return cannot_compose(c, step,
                              "it sets the order of the kernel's work, so it cannot be repeated, "
                              "gathered, halved or viewed, nor be combined with another such step");
    if (op_joins(op))
        return compose_side(c, step, context);
    return apply_formula(&(Application){c, step, op, context, {NULL}});
}

static Node *is_op(Composer *c, const Value *step, const Op *op)
{
    Node *matched = scalar_node(c, TERM_OP, step, NULL);
    const float place = (float)(SOLDER_OP_FIRST + (op - c->table->ops.at));
    Node *number = node_make(&c->builder, (Node){NODE_CONSTANT, SORT_OP, .real = place, .op = op});
    return node_operation(&c->builder, OPERATOR_EQUAL, matched, number);
}

static Node *compose_ops(Composer *c, const Value *step, size_t first, Context context)
{
    const Op *op = step->ops.at[first];
    if (step->ops.count == 1)
        return compose_op(c, step, op, context);
    Node *present = c->builder.guard, *test = is_op(c, step, op);
    c->builder.guard = guard_and(&c->builder, present, test);
    Node *node = compose_op(c, step, op, context);
    c->builder.guard = present;
    if (first + 1 == step->ops.count)
        return node;
    return node_select(&c->builder, test, node, compose_ops(c, step, first + 1, context));
}

/* ---- Chains ---- */

static Node *apply_to_term(Composer *c, const Value *chain, Context context, const Axis *terms,
                           Node *term)
{
    Node *carried = node_make(&c->builder, (Node){NODE_CARRIED, SORT_FLOAT, .axis = terms});
    return apply_formula(&(Application){c, chain, chain->ops.at[0], context, {carried, term}});
}

static Node *fold(Composer *c, const Axis *terms, Node *start, Node *next)
{
    return node_make(&c->builder, (Node){NODE_FOLD, SORT_FLOAT, {start, next}, .over = terms});
}

/* It has `more` terms than the chain has nodes. */
static const Axis *new_terms(Composer *c, const Value *chain, int more)
{
    Axis *terms = NEW(c->arena, Axis);
    *terms = (Axis){"term",
                    AXIS_TERMS,
                    c->ir->columns,
                    .is_reduced = true,
                    .scalar = scalar_node(c, TERM_LEN, chain, NULL)->number,
                    .more = more,
                    .most = chain->most + more};
    return terms;
}

static Node *fold_list(Composer *c, const Value *chain, Context context)
{
    const Op *op = chain->ops.at[0];
    const Axis *terms = new_terms(c, chain, 0);
    Node *start = fetch_operand(&(Application){c, chain, op, context, {NULL}}, 0);
    Port address = {.terms = terms};
    if (operand_repeats(c, chain, op, 1))
        address = (Port){
            .kind = ADDRESS_AXES, .frame = shape_array(c, chain), .axes = "0123", .terms = terms};
    Node *term = fetch_value(c, chain_list(chain), context, address, terms);
    return fold(c, terms, start, apply_to_term(c, chain, context, terms, term));
}

/* The first slice is a term like the others, so that its arithmetic is written only once. */
static Node *fold_slices(Composer *c, const Value *chain, Context context)
{
    Builder *builder = &c->builder;
    const Axis *terms = new_terms(c, chain, 1);
    const Port address = {.kind = ADDRESS_SLICE, .axis = chain->axis, .terms = terms};
    Node *term = fetch_value(c, step_operand(chain, 0), context, address, terms);
    Node *later = apply_to_term(c, chain, context, terms, term);
    Node *first = node_make(builder, (Node){NODE_FIRST_TERM, SORT_BOOL, .axis = terms});
    Node *next = node_select(builder, first, term, later);
    return fold(c, terms, node_constant(builder, 0), next);
}

static Node *compose_chain(Composer *c, const Value *chain, Context context)
{
    const Op *op = chain->ops.at[0];
    if (op->operands.count != 2 || op->ne || op->row || op_joins(op) ||
        formula_reduces(op->formula))
        return cannot_compose(c, chain, "a chain needs an element-wise op with two operands");
    if (context.domain == DOMAIN_ROWS)
        return cannot_compose(c, chain, "its terms have only one element for each row");
    if (context.map && context.map->terms)
        return cannot_compose(c, chain, "it is a chain inside the slices of another");
    return (chain->window == WINDOW_SLICE ? fold_slices : fold_list)(c, chain, context);
}

/* ---- Any value ---- */

static Node *compose_anew(Composer *c, const Value *value, Context context)
{
    if (value->context || value->kind == VALUE_FREE || value->kind == VALUE_LIST)
        return cannot_compose(c, value, "it is not bound with 'in'");
    if (value->kind == VALUE_EITHER)
        return compose_either(c, value, context);
    if (value->kind == VALUE_CHAIN)
        return compose_chain(c, value, context);
    if (value->kind != VALUE_NODE)
        return compose_view(c, value, context);
    c->need.when = ops_read_alike(c, value) ? ALWAYS : NEVER; /* no Truth tells which matched */
    return compose_ops(c, value, 0, context);
}

Node *compose_value(Composer *c, const Value *value, Context context)
{
    if (find_input(c, value))
        return fetch_value(c, value, context, (Port){0}, c->ir->columns);
    Composed *composed = find_composed(c, value, context);
    if (composed) {
        APPEND(c->arena, &composed->needs, c->need);
        return composed->node;
    }
    if (c->failed || c->ir->nodes.count > MAX_KERNEL_NODES || c->ir->ports.count > MAX_KERNEL_PORTS)
        return cannot_compose(c, value,
                              "the kernel is past the limit of %d operations or %d operands",
                              MAX_KERNEL_NODES, MAX_KERNEL_PORTS);

    const Builder outer = c->builder;
    composed = NEW(c->arena, Composed);
    *composed = (Composed){value, .context = context};
    APPEND(c->arena, &composed->needs, c->need);
    c->need = (Need){composed, ALWAYS};
    c->builder.guard = presence_node(c, value);
    c->builder.name = value->name;
    Node *node = composed->node = compose_anew(c, value, context);
    c->builder = outer;
    c->need = composed->needs.at[0];
    if (value->named && !node->is_step && node->kind > NODE_LOAD && node->kind != NODE_REDUCTION) {
        node->is_step = true;
        node->name = value->name;
    }
    APPEND(c->arena, &c->composed, composed);
    return node;
}
