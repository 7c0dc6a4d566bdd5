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

static const char *map_names(Composer *c, const Port *map)
{
    const char *name = map->strides ? map->name : map->frame->name;
    return map->outer ? arena_format(c->arena, "%s and %s", name, map_names(c, map->outer)) : name;
}

/* Rows of the first operand are the kernel's. Behind a map they may come more than once. */
static void note_rows(const Application *a)
{
    Composer *c = a->c;
    const Value *rows = step_operand(a->step, 0);
    if (op_groups(a->op))
        return;
    const Value *own = c->origins[a->step->index] == c->origins[rows->index] ? a->step : rows;
    assume_same_rows(c, own);
    if (a->context.map)
        assume(c, keeps_runs(c, a->context.map, count_term(c, own, 1)), own, "ne",
               arena_format(c->arena, "the rows of %s stay whole on their way through %s",
                            own->name, map_names(c, a->context.map)));
    note_row_extent(c, rows, a->step, a->context);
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
    assume_same_rows(a->c, a->step);
    note_row_extent(a->c, a->step, a->step, a->context);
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
    const Port address = {.kind = ADDRESS_AXES,
                          .frame = frame_of(a),
                          .axes = "0123",
                          .crops = !operand_may_repeat(a->op, operand) && operand > 0};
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
    Port address = {.kind = ADDRESS_AXES, .frame = frame_of(a), .axes = "----", .crops = true};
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

Port row_address(const Application *a)
{
    return (Port){.kind = ADDRESS_AXES,
                  .frame = frame_of(a),
                  .axes = "0-23",
                  .axis = 1,
                  .ids = open_ids(a, a->op->row)};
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
    note_rows(a);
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
    if (port_may_be_quantized(port))
        return cannot_compose(c, a->step, "its '%s' cannot be quantized",
                              a->op->operands.at[call->index].name.text);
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

/* Whether the rule says that the step joins along its rows. */
static bool joins_rows(const Composer *c, const Value *step)
{
    for (size_t i = 0; i < c->rule->conditions.count && op_joins(step->ops.at[0]); i++) {
        const Term *term = c->rule->conditions.at[i].term;
        if (term_applies(term, OPERATOR_EQUAL) && term->operands.at[0]->kind == TERM_ATTRIBUTE &&
            term->operands.at[0]->value == step && term->operands.at[1]->kind == TERM_CONSTANT &&
            term->operands.at[1]->integer == 0)
            return true;
    }
    return false;
}

static bool may_have_one_column(const Op *op)
{
    return op->ne->kind != TERM_LIST || op->ne->operands.count == 0 ||
           !term_contains(op->ne->operands.at[0], TERM_NE);
}

/* Whether the table says that it has one element for each row, so that no guard need ask. */
static bool is_sure_to_yield_rows(const Op *op)
{
    return op_keeps_sizes(op, 1) && op->ne->operands.at[0]->kind == TERM_CONSTANT &&
           op->ne->operands.at[0]->integer == 1;
}

/* Whether it reads an element of the first operand other than to reduce it. */
static bool reads_single_elements(const Term *term)
{
    if (term->kind == TERM_SUM || term->kind == TERM_MEAN || term->kind == TERM_ROW_MAX)
        return false;
    bool found = term->kind == TERM_IN_ROW || (term->kind == TERM_ELEMENT && term->index == 0);
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = reads_single_elements(term->operands.at[i]);
    return found;
}

static const char *why_not_reducible(const Application *a)
{
    const Port *map = a->context.map;
    const bool yields_rows = op_yields_rows(a->op);
    if (op_groups(a->op))
        return yields_rows ? "it reduces groups, so it must keep its operand's shape" : NULL;
    if (yields_rows && reads_single_elements(a->op->formula))
        return "it reads both rows and single elements, so it must keep its operand's shape";
    if (yields_rows && !may_have_one_column(a->op))
        return "it reduces rows, so it must keep its operand's shape or give one element a row";
    for (const Port *port = map; port; port = port->outer) {
        if (map_is_of_groups(port))
            return "it works along rows, in a kernel that reduces groups";
        if (port->strides && joins_rows(a->c, port->strides->step))
            return "it needs whole rows, whose two parts are computed apart";
    }
    if (map && yields_rows)
        return "it gives one element for each row, which is then moved to other rows";
    if (map && (map->terms || !keeps_runs(a->c, map, count_term(a->c, a->step, 1))))
        return "it reduces rows, but is then halved, or taken apart by a chain";
    if (a->context.domain == DOMAIN_ROWS && !yields_rows)
        return "it reduces a value that has only one element for each row of another reduction";
    if (a->context.domain == DOMAIN_ELEMENTS && yields_rows)
        return "it gives one element for each row where the kernel needs whole rows";
    return NULL;
}

static Node *reduced_count(const Application *a)
{
    if (!op_groups(a->op))
        return size_node(a, 0, 0);
    return node_make(&a->c->builder, (Node){NODE_SIZE, SORT_FLOAT, .array = a->context.map->frame});
}

static bool is_square(const Node *node)
{
    return node->kind == NODE_OPERATION && node->operation == OPERATOR_MULTIPLY &&
           node->operands[0] == node->operands[1];
}

/* A sum of squares overflows long before their mean does, so it is the mean that is added up. */
static Node *mean_of_squares(Builder *builder, Node *square, Node *count, const char *name)
{
    Node *share = node_operation(builder, OPERATOR_DIVIDE, node_constant(builder, 1), count);
    return node_reduction(builder, OPERATOR_ADD,
                          node_operation(builder, OPERATOR_MULTIPLY, square, share), name);
}

static Node *translate_reduction(const Application *a, const Term *call)
{
    Composer *c = a->c;
    if (a->context.domain == DOMAIN_ROWS)
        assume_same_count(c, step_operand(a->step, 0));
    note_rows(a);

    Application along = *a;
    along.context.domain = DOMAIN_ELEMENTS;
    Node *element = translate(&along, call->operands.at[0]);
    Builder *builder = &c->builder;
    if (call->kind == TERM_ROW_MAX)
        return node_reduction(builder, OPERATOR_MAX, element,
                              arena_format(c->arena, "%s_peak", builder->name));
    const char *name = arena_format(c->arena, "%s_sum", builder->name);
    if (is_square(element)) {
        Node *count = reduced_count(a), *mean = mean_of_squares(builder, element, count, name);
        return call->kind == TERM_MEAN ? mean
                                       : node_operation(builder, OPERATOR_MULTIPLY, mean, count);
    }
    Node *total = node_reduction(builder, OPERATOR_ADD, element, name);
    return call->kind == TERM_MEAN
               ? node_operation(builder, OPERATOR_DIVIDE, total, reduced_count(a))
               : total;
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
    const char *obstacle = formula_reduces(a->op->formula) ? why_not_reducible(a) : NULL;
    if (obstacle)
        return cannot_compose(a->c, a->step, "%s", obstacle);
    if (op_yields_rows(a->op) && !is_sure_to_yield_rows(a->op))
        assume_one_per_row(a->c, a->step, step_operand(a->step, 0));
    return node_as_real(&a->c->builder, translate(a, a->op->formula));
}
