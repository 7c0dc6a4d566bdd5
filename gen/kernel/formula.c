/* Turns one op's formula into nodes. */
#include "gen/check/formula.h"
#include "gen/kernel/composer.h"

#include <math.h>
#include <string.h>

static Node *translate(const Application *a, const Expr *expr);

static size_t operand_number(const Application *a, const Expr *name)
{
    return (size_t)(op_find_operand(a->op, name->name.text) - a->op->operands.at);
}

static bool is_plain(Context context, Domain domain)
{
    return context.domain == domain && !context.map;
}

/* The shape in which the formula's coordinates count. */
static const Array *frame_of(const Application *a)
{
    const bool of_operand =
        a->op->row || (op_yields_rows(a->op) && a->context.domain == DOMAIN_ELEMENTS);
    return shape_array(a->c, of_operand ? step_operand(a->step, 0) : a->step);
}

/* Only an op that reduces is sure to have the kernel's rows as its own. */
static Rate rate_across_row(const Application *a)
{
    const bool same_rows = formula_reduces(a->op->formula) && is_plain(a->context, DOMAIN_ELEMENTS);
    return same_rows ? RATE_ROW : RATE_ELEMENT;
}

/* The axis of i0, i1, i2 or i3, or else -1. */
static int coordinate_axis(const Expr *expr)
{
    const char *name = expr->kind == EXPR_NAME ? expr->name.text : "";
    return name[0] == 'i' && name[1] >= '0' && name[1] < '0' + RANK && !name[2] ? name[1] - '0'
                                                                                : -1;
}

static Node *attribute_node(const Application *a, const Attribute *attribute)
{
    return scalar_node(a->c, TERM_ATTRIBUTE, a->step, attribute->name.text);
}

/* ---- Operands ---- */

static Node *fetch_half(const Application *a, size_t operand)
{
    Builder *builder = &a->c->builder;
    Node *swapped = attribute_node(a, a->op->split);
    Node *last =
        node_operator(builder, operand == 0 ? "!=" : "==", swapped, node_constant(builder, 0));
    const Port address = {.kind = ADDRESS_HALF, .frame = frame_of(a), .last = last};
    Node *half = fetch_value(a->c, step_operand(a->step, 0), a->context, address, RATE_ELEMENT);

    const Value *own = operand == 1 ? step_operand(a->step, 1) : NULL;
    if (!own)
        return half;
    Node *whole = fetch_value(a->c, own, a->context, (Port){0}, RATE_ELEMENT);
    return node_select(builder, scalar_node(a->c, TERM_HAS, own, NULL), whole, half);
}

static Node *fetch_per_row(const Application *a, const Value *value)
{
    assume_one_per_row(a->c, value, a->step);
    note_extent(a->c, a->step, a->step, true);
    return fetch_value(a->c, value, (Context){DOMAIN_ROWS, NULL}, (Port){0}, RATE_ROW);
}

Node *fetch_operand(const Application *a, size_t operand)
{
    Composer *c = a->c;
    const Value *value = step_operand(a->step, operand);
    if (operand < 2 && a->given[operand])
        return a->given[operand];
    if (operand < 2 && op_takes_halves(a->step, a->op))
        return fetch_half(a, operand);
    if (!value)
        return node_constant(&c->builder, 0);
    if (!operand_repeats(c, a->step, a->op, operand))
        return fetch_value(c, value, a->context, (Port){0}, RATE_ELEMENT);
    if (c->per_row[value->index] && is_plain(a->context, DOMAIN_ELEMENTS))
        return fetch_per_row(a, value);
    const Port address = {.kind = ADDRESS_AXES, .frame = frame_of(a), .axes = "0123"};
    return fetch_value(c, value, a->context, address, RATE_ELEMENT);
}

/* ---- at(x, …) ---- */

static Port address_of(const Application *a, const Expr *at);

static const Port *open_ids(const Application *a, const Expr *at)
{
    Composer *c = a->c;
    if (at->kind != EXPR_CALL || strcmp(at->name.text, "at") != 0) {
        cannot_compose(c, a->step, "its formula picks rows by something other than at(...)");
        return NULL;
    }
    const Value *ids = step_operand(a->step, operand_number(a, at->operands.at[0]));
    const Binding *binding = ids ? find_input(c, ids) : NULL;
    if (!binding) {
        cannot_compose(c, a->step, "its indices must be bound with 'in', as the step takes them");
        return NULL;
    }
    check_index_types(c, binding);
    Port address = address_of(a, at);
    address.array = bound_array(c, binding);
    return open_port(c, a->context, address);
}

static Port address_of(const Application *a, const Expr *at)
{
    Port address = {.kind = ADDRESS_AXES, .frame = frame_of(a), .axes = "----"};
    for (size_t i = 1; i < at->operands.count; i++) {
        const Expr *place = at->operands.at[i];
        const int axis = coordinate_axis(place);
        if (axis >= 0 && address.axes[axis] == '-') {
            address.axes[axis] = (char)('0' + i - 1);
        } else if (place->kind == EXPR_CALL && !address.ids) {
            address.ids = open_ids(a, place);
            address.axis = (int)i - 1;
        } else if (place->kind != EXPR_INT || place->integer != 0) {
            cannot_compose(a->c, a->step, "at(...) may use each coordinate once, one index, and 0");
        }
    }
    return address;
}

const Port *open_row_target(const Application *a, const Array *target)
{
    const Port address = {.kind = ADDRESS_AXES,
                          .array = target,
                          .frame = frame_of(a),
                          .axes = "0-23",
                          .axis = 1,
                          .ids = open_ids(a, a->op->row)};
    return open_port(a->c, a->context, address);
}

static Node *translate_at(const Application *a, const Expr *at)
{
    const Value *value = step_operand(a->step, operand_number(a, at->operands.at[0]));
    if (!value)
        return node_constant(&a->c->builder, 0);
    const Port address = address_of(a, at);
    const Rate rate = address.axes[0] == '-' ? rate_across_row(a) : RATE_ELEMENT;
    return fetch_value(a->c, value, a->context, address, rate);
}

/* ---- The rest ---- */

static Node *size_node(const Application *a, size_t operand, size_t axis)
{
    const Value *value = step_operand(a->step, operand);
    if (!value)
        return node_constant(&a->c->builder, 0);
    return node_make(&a->c->builder,
                     (Node){.kind = NODE_SIZE, .array = shape_array(a->c, value), .number = axis});
}

static const char *why_not_reducible(const Application *a)
{
    if (a->context.map)
        return "it reduces rows, but is then repeated, gathered, halved or sliced";
    if (a->context.domain == DOMAIN_ROWS)
        return "it reduces a value that has only one element for each row of another reduction";
    return "it gives one element for each row where the kernel needs whole rows";
}

static Node *translate_reduction(const Application *a, const Expr *call)
{
    Composer *c = a->c;
    const Value *rows = step_operand(a->step, 0);
    if (a->context.domain == DOMAIN_ROWS)
        assume_same_count(c, rows);
    note_extent(c, rows, a->step, true);

    Application along = *a;
    along.context.domain = DOMAIN_ELEMENTS;
    Node *element = node_as_real(&c->builder, translate(&along, call->operands.at[0]));
    const bool is_peak = strcmp(call->name.text, "row_max") == 0;
    const char *name = arena_format(c->arena, "%s_%s", c->builder.name, is_peak ? "peak" : "sum");
    Node *total = node_make(
        &c->builder,
        (Node){.kind = is_peak ? NODE_PEAK : NODE_SUM, .operands = {element}, .name = name});
    if (strcmp(call->name.text, "mean") != 0)
        return total;
    return node_operator(&c->builder, "/", total, size_node(a, 0, 0));
}

static Node *translate_has(const Application *a, const Expr *call)
{
    const size_t operand = operand_number(a, call->operands.at[0]);
    const Value *value = step_operand(a->step, operand);
    if (value && a->step->operands.at[operand].optional)
        return scalar_node(a->c, TERM_HAS, value, NULL);
    return node_constant(&a->c->builder, value ? 1 : 0);
}

static Node *translate_operation(const Application *a, const Expr *expr)
{
    Node *left = translate(a, expr->operands.at[0]);
    Node *right = expr->operands.count > 1 ? translate(a, expr->operands.at[1]) : NULL;
    return (expr->kind == EXPR_CALL ? node_function : node_operator)(&a->c->builder,
                                                                     expr->name.text, left, right);
}

static Node *translate_call(const Application *a, const Expr *call)
{
    switch (find_function(call->name.text)->kind) {
    case FUNCTION_REDUCTION:
        return translate_reduction(a, call);
    case FUNCTION_HAS:
        return translate_has(a, call);
    case FUNCTION_AT:
        return translate_at(a, call);
    default:
        return translate_operation(a, call);
    }
}

static Node *translate_name(const Application *a, const Expr *name)
{
    const Attribute *attribute = op_find_attribute(a->op, name->name.text);
    const int axis = coordinate_axis(name);
    if (op_find_operand(a->op, name->name.text))
        return fetch_operand(a, operand_number(a, name));
    if (attribute)
        return attribute_node(a, attribute);
    if (axis < 0)
        return node_constant(&a->c->builder, INFINITY);
    const Port address = {
        .kind = ADDRESS_COORDINATE, .frame = frame_of(a), .axis = axis, .name = name->name.text};
    return load_node(a->c, open_port(a->c, a->context, address),
                     axis > 0 ? rate_across_row(a) : RATE_ELEMENT);
}

static Node *translate_choice(const Application *a, const Expr *choice)
{
    Node *test = translate(a, choice->operands.at[0]);
    if (test->kind == NODE_CONSTANT)
        return translate(a, choice->operands.at[test->real != 0 ? 1 : 2]);
    Node *yes = translate(a, choice->operands.at[1]);
    return node_select(&a->c->builder, test, yes, translate(a, choice->operands.at[2]));
}

static Node *translate(const Application *a, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INT:
        return node_constant(&a->c->builder, (float)expr->integer);
    case EXPR_FLOAT:
        return node_constant(&a->c->builder, (float)expr->real);
    case EXPR_NAME:
        return translate_name(a, expr);
    case EXPR_INDEX:
        return size_node(a, operand_number(a, expr->operands.at[0]->operands.at[0]),
                         (size_t)expr->operands.at[1]->integer);
    case EXPR_CALL:
        return translate_call(a, expr);
    case EXPR_CHOICE:
        return translate_choice(a, expr);
    default:
        return translate_operation(a, expr);
    }
}

Node *apply_formula(const Application *a)
{
    const Domain domain = op_yields_rows(a->op) ? DOMAIN_ROWS : DOMAIN_ELEMENTS;
    if (formula_reduces(a->op->formula) && !is_plain(a->context, domain))
        return cannot_compose(a->c, a->step, "%s", why_not_reducible(a));
    return node_as_real(&a->c->builder, translate(a, a->op->formula));
}
