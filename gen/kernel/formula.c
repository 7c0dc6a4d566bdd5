/* Turns one op's formula into nodes. */
#include "gen/kernel/composer.h"

static Node *translate(const Application *a, const Term *term);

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
static const Axis *axis_across_row(const Application *a)
{
    const bool same_rows = formula_reduces(a->op->formula) && is_plain(a->context, DOMAIN_ELEMENTS);
    return same_rows ? a->c->ir->rows : a->c->ir->columns;
}

static Node *attribute_node(const Application *a, const Attribute *attribute)
{
    return scalar_node(a->c, TERM_ATTRIBUTE, a->step, attribute->name.text);
}

/* ---- Operands ---- */

static Node *fetch_elements(const Application *a, const Value *value, Port address)
{
    return fetch_value(a->c, value, a->context, address, a->c->ir->columns);
}

static Node *fetch_half(const Application *a, size_t operand)
{
    Builder *builder = &a->c->builder;
    const Port address = {.kind = ADDRESS_HALF,
                          .frame = frame_of(a),
                          .axis = (int)operand,
                          .swapped = attribute_node(a, a->op->split)->number};
    Node *half = fetch_elements(a, step_operand(a->step, 0), address);

    const Value *own = operand == 1 ? step_operand(a->step, 1) : NULL;
    if (!own)
        return half;
    Node *whole = fetch_elements(a, own, (Port){0});
    return node_select(builder, scalar_node(a->c, TERM_HAS, own, NULL), whole, half);
}

static Node *fetch_per_row(const Application *a, const Value *value)
{
    assume_one_per_row(a->c, value, a->step);
    note_extent(a->c, a->step, a->step, true);
    return fetch_value(a->c, value, (Context){DOMAIN_ROWS, NULL}, (Port){0}, a->c->ir->rows);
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
        return fetch_elements(a, value, (Port){0});
    if (c->per_row[value->index] && is_plain(a->context, DOMAIN_ELEMENTS))
        return fetch_per_row(a, value);
    const Port address = {.kind = ADDRESS_AXES, .frame = frame_of(a), .axes = "0123"};
    return fetch_elements(a, value, address);
}

/* ---- at(x, …) ---- */

static Port address_of(const Application *a, const Term *at);

static const Port *open_ids(const Application *a, const Term *at)
{
    Composer *c = a->c;
    if (at->kind != TERM_AT) {
        cannot_compose(c, a->step, "its formula picks rows by something other than at(...)");
        return NULL;
    }
    const Value *ids = step_operand(a->step, at->index);
    const Binding *binding = ids ? find_input(c, ids) : NULL;
    if (!binding || find_temporary(c, binding) >= 0) {
        cannot_compose(c, a->step, "its indices must be bound with 'in', as the step takes them");
        return NULL;
    }
    check_index_types(c, binding);
    Port address = address_of(a, at);
    address.array = bound_array(c, binding);
    return open_port(c, a->context, address);
}

static Port address_of(const Application *a, const Term *at)
{
    Port address = {.kind = ADDRESS_AXES, .frame = frame_of(a), .axes = "----"};
    for (size_t i = 0; i < at->operands.count; i++) {
        const Term *place = at->operands.at[i];
        const int axis = place->kind == TERM_COORDINATE ? (int)place->integer : -1;
        if (axis >= 0 && address.axes[axis] == '-') {
            address.axes[axis] = (char)('0' + i);
        } else if (place->kind == TERM_AT && !address.ids) {
            address.ids = open_ids(a, place);
            address.axis = (int)i;
            address.skips = op_find_trait(a->op, "skips_experts") != NULL;
        } else if (place->kind != TERM_CONSTANT || place->integer != 0) {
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

static Node *translate_at(const Application *a, const Term *at)
{
    const Value *value = step_operand(a->step, at->index);
    if (!value)
        return node_constant(&a->c->builder, 0);
    const Port address = address_of(a, at);
    const Axis *axis = address.axes[0] == '-' ? axis_across_row(a) : a->c->ir->columns;
    return fetch_value(a->c, value, a->context, address, axis);
}

/* ---- in_row(x, …) and nth(x, …) ---- */

static Node *translate_in_row(const Application *a, const Term *call)
{
    Composer *c = a->c;
    note_extent(c, step_operand(a->step, 0), a->step, true);
    Node *value = fetch_operand(a, call->index);
    Node *column = node_as_real(&c->builder, translate(a, call->operands.at[0]));
    return node_make(&c->builder,
                     (Node){NODE_SHUFFLE,
                            SORT_FLOAT,
                            {value, column},
                            .axis = c->ir->columns,
                            .name = arena_format(c->arena, "%s_partner", c->builder.name)});
}

static Node *translate_nth(const Application *a, const Term *call)
{
    Composer *c = a->c;
    const Value *value = step_operand(a->step, call->index);
    if (!value)
        return node_constant(&c->builder, 0);
    const Binding *input = find_input(c, value);
    if (!input || input->layout != LAYOUT_CONTIGUOUS || find_temporary(c, input) >= 0)
        return cannot_compose(c, a->step, "its '%s' must be bound with 'in', and contiguous",
                              a->op->operands.at[call->index].name.text);
    const Port *port = open_port(c, (Context){DOMAIN_ELEMENTS, NULL},
                                 (Port){.kind = ADDRESS_ANYWHERE, .array = bound_array(c, input)});
    Node *number = node_as_real(&c->builder, translate(a, call->operands.at[0]));
    return node_make(&c->builder, (Node){NODE_LOOKUP,
                                         SORT_FLOAT,
                                         {number},
                                         .port = port,
                                         .axis = c->ir->columns,
                                         .name = port->name});
}

/* ---- The rest ---- */

static Node *size_node(const Application *a, size_t operand, size_t axis)
{
    const Value *value = step_operand(a->step, operand);
    if (!value)
        return node_constant(&a->c->builder, 0);
    return node_make(&a->c->builder, (Node){NODE_SIZE, SORT_FLOAT,
                                            .array = shape_array(a->c, value), .number = axis});
}

static const char *why_not_reducible(const Application *a)
{
    if (a->context.map)
        return "it reduces rows, but is then repeated, gathered, halved or sliced";
    if (a->context.domain == DOMAIN_ROWS)
        return "it reduces a value that has only one element for each row of another reduction";
    return "it gives one element for each row where the kernel needs whole rows";
}

static Node *translate_reduction(const Application *a, const Term *call)
{
    Composer *c = a->c;
    const Value *rows = step_operand(a->step, 0);
    if (a->context.domain == DOMAIN_ROWS)
        assume_same_count(c, rows);
    note_extent(c, rows, a->step, true);

    Application along = *a;
    along.context.domain = DOMAIN_ELEMENTS;
    Node *element = translate(&along, call->operands.at[0]);
    const bool is_peak = call->kind == TERM_ROW_MAX;
    const char *name = arena_format(c->arena, "%s_%s", c->builder.name, is_peak ? "peak" : "sum");
    Node *total = node_reduction(&c->builder, is_peak ? OPERATOR_MAX : OPERATOR_ADD, element, name);
    if (call->kind != TERM_MEAN)
        return total;
    return node_operation(&c->builder, OPERATOR_DIVIDE, total, size_node(a, 0, 0));
}

static Node *translate_has(const Application *a, const Term *call)
{
    const size_t operand = call->index;
    const Value *value = step_operand(a->step, operand);
    if (value && a->step->operands.at[operand].optional)
        return scalar_node(a->c, TERM_HAS, value, NULL);
    return node_constant(&a->c->builder, value ? 1 : 0);
}

/* Nodes hold whole numbers as reals. */
static Node *truncated(const Application *a, Node *node)
{
    return node_operation(&a->c->builder, OPERATOR_TRUNC, node, NULL);
}

static Node *translate_operation(const Application *a, const Term *term)
{
    const OperatorInfo *info = operator_info(term->op);
    if (info->takes == TAKES_INTEGERS)
        return cannot_compose(a->c, a->step, "a generated kernel has no '%s'", info->spelling);
    Node *left = translate(a, term->operands.at[0]);
    Node *right = term->operands.count > 1 ? translate(a, term->operands.at[1]) : NULL;
    Node *node = node_operation(&a->c->builder, term->op, left, right);
    return term->op == OPERATOR_DIVIDE && term->sort == SORT_INT ? truncated(a, node) : node;
}

/* Nodes turn truths into numbers and back by themselves. */
static Node *translate_conversion(const Application *a, const Term *conversion)
{
    const Term *from = conversion->operands.at[0];
    Node *node = translate(a, from);
    return from->sort == SORT_FLOAT && conversion->sort == SORT_INT ? truncated(a, node) : node;
}

static Node *translate_coordinate(const Application *a, const Term *term)
{
    const int axis = (int)term->integer;
    const Port address = {
        .kind = ADDRESS_COORDINATE, .frame = frame_of(a), .axis = axis, .name = term->text};
    return load_node(a->c, open_port(a->c, a->context, address),
                     axis > 0 ? axis_across_row(a) : a->c->ir->columns);
}

static Node *translate_choice(const Application *a, const Term *choice)
{
    Node *test = translate(a, choice->operands.at[0]);
    if (test->kind == NODE_CONSTANT)
        return translate(a, choice->operands.at[test->real != 0 ? 1 : 2]);
    Node *yes = translate(a, choice->operands.at[1]);
    return node_select(&a->c->builder, test, yes, translate(a, choice->operands.at[2]));
}

static Node *translate(const Application *a, const Term *term)
{
    switch (term->kind) {
    case TERM_CONSTANT:
        return node_constant(&a->c->builder,
                             term->sort == SORT_FLOAT ? (float)term->real : (float)term->integer);
    case TERM_OPERATOR:
        return translate_operation(a, term);
    case TERM_CONVERT:
        return translate_conversion(a, term);
    case TERM_CHOICE:
        return translate_choice(a, term);
    case TERM_NE:
        return size_node(a, term->index, (size_t)term->integer);
    case TERM_HAS:
        return translate_has(a, term);
    case TERM_ATTRIBUTE:
        return attribute_node(a, &a->op->attributes.at[term->index]);
    case TERM_COORDINATE:
        return translate_coordinate(a, term);
    case TERM_ELEMENT:
        return fetch_operand(a, term->index);
    case TERM_AT:
        return translate_at(a, term);
    case TERM_IN_ROW:
        return translate_in_row(a, term);
    case TERM_NTH:
        return translate_nth(a, term);
    default:
        return translate_reduction(a, term);
    }
}

Node *apply_formula(const Application *a)
{
    const Domain domain = op_yields_rows(a->op) ? DOMAIN_ROWS : DOMAIN_ELEMENTS;
    if (formula_reduces(a->op->formula) && !is_plain(a->context, domain))
        return cannot_compose(a->c, a->step, "%s", why_not_reducible(a));
    return node_as_real(&a->c->builder, translate(a, a->op->formula));
}
