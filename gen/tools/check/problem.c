#include "gen/tools/check/problem.h"

#include <math.h>
#include <string.h>

static bool is(const char *symbol, const char *other)
{
    return symbol && strcmp(symbol, other) == 0;
}

static double calculate(const Quantity *q, double a, double b)
{
    const bool or_equal = q->symbol[1] == '=';
    switch (q->symbol[0]) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b == 0 ? NAN : q->sort == SORT_INT ? trunc(a / b) : a / b;
    case '%':
        return fmod(a, b);
    case '<':
        return a < b || (or_equal && a == b);
    case '>':
        return a > b || (or_equal && a == b);
    default:
        return (a == b) == (q->symbol[0] == '=');
    }
}

double quantity_value(const Quantity *q)
{
    if (!q->symbol)
        return q->value;
    const double a = quantity_value(q->operands[0]);
    if (q->symbol[0] == '?')
        return isnan(a) ? a : quantity_value(q->operands[a != 0 ? 1 : 2]);
    const double b = quantity_value(q->operands[1]);
    if (q->symbol[0] == '&' || q->symbol[0] == '|') {
        const double decisive = q->symbol[0] == '|';
        return a == decisive || b == decisive ? decisive : isnan(a) ? a : b;
    }
    if (isnan(a) || isnan(b))
        return NAN;
    return q->sort == SORT_FLOAT ? (double)(float)calculate(q, a, b) : calculate(q, a, b);
}

static Quantity *new_quantity(Problem *p, Quantity wish)
{
    Quantity *quantity = NEW(p->arena, Quantity);
    *quantity = wish;
    return quantity;
}

static Quantity *constant(Problem *p, Sort sort, double value)
{
    return new_quantity(
        p, (Quantity){arena_format(p->arena, "%a", value), .sort = sort, .value = value});
}

static bool is_constant(const Quantity *q)
{
    return q && !q->symbol && !q->is_unknown;
}

static Quantity *unknown(Problem *p, const char *key, Sort sort, double least)
{
    for (size_t i = 0; i < p->unknowns.count; i++)
        if (strcmp(p->unknowns.at[i]->key, key) == 0)
            return p->unknowns.at[i];
    Quantity *fresh = new_quantity(
        p, (Quantity){key, .sort = sort, .is_unknown = true, .value = NAN, .least = least});
    APPEND(p->arena, &p->unknowns, fresh);
    return fresh;
}

/* Here and below, NULL stands for what reads an absent value. */
static Quantity *operation(Problem *p, Sort sort, Quantity *a, const char *symbol, Quantity *b)
{
    if (is_constant(a) && (is(symbol, "&&") || is(symbol, "||")))
        return (a->value != 0) == is(symbol, "||") ? a : b;
    if (!a || !b)
        return NULL;
    const char *key = arena_format(p->arena, "(%s%s%s)", a->key, symbol, b->key);
    Quantity *q = new_quantity(p, (Quantity){key, symbol, {a, b}, .sort = sort});
    if (is_constant(a) && is_constant(b))
        return constant(p, sort, quantity_value(q));
    const bool is_remainder = is(symbol, "%") && a->is_unknown && is_constant(b) && b->value > 0;
    return p->is_loose && sort != SORT_BOOL && !is_remainder ? unknown(p, key, sort, -INFINITY) : q;
}

static Quantity *negation(Problem *p, Quantity *a)
{
    return operation(p, SORT_BOOL, a, "==", constant(p, SORT_BOOL, 0));
}

static Quantity *choice(Problem *p, Sort sort, Quantity *const *parts)
{
    if (is_constant(parts[0]))
        return parts[parts[0]->value != 0 ? 1 : 2];
    if (!parts[0] || !parts[1] || !parts[2])
        return NULL;
    const char *key =
        arena_format(p->arena, "(%s?%s:%s)", parts[0]->key, parts[1]->key, parts[2]->key);
    return new_quantity(p, (Quantity){key, "?", {parts[0], parts[1], parts[2]}, .sort = sort});
}

static double constant_value(const OpTable *table, const Term *term)
{
    if (term->sort == SORT_TYPE)
        return (double)(table_find_type(table, term->text) - table->types.at);
    if (term->sort == SORT_OP)
        return (double)(table_find_op(table, term->text) - table->ops.at);
    return term->sort == SORT_FLOAT ? (double)term->real : (double)term->integer;
}

/* No rule covers a node that has no elements. */
static bool has_elements(const Form *form, const Value *value)
{
    for (size_t i = 0; i < form->rule->values.count; i++) {
        const Value *step = form->rule->values.at[i];
        if (form_has(form, step) && value_is_covered(step) &&
            (step == value || (step_keeps_shape(step) && form_operand(form, step, 0) == value)))
            return true;
    }
    return false;
}

static Quantity *fact(Problem *p, const Term *term, const Value *value)
{
    double least = term->kind == TERM_ATTRIBUTE || term->kind == TERM_OFFSET ? -INFINITY : 0;
    if (term->kind == TERM_NE) {
        while (step_keeps_shape(value) && form_operand(p->ground, value, 0))
            value = form_operand(p->ground, value, 0);
        least = !p->is_loose || has_elements(p->ground, value);
    }
    const char *key = arena_format(p->arena, "v%zu.%d.%d.%s", value->index, (int)term->kind,
                                   (int)term->integer, term->text ? term->text : "");
    return unknown(p, key, term->sort, least);
}

/* An extern or a fact about storage: all that is known is that it answers alike when asked alike.
 */
static Quantity *call(Problem *p, const Term *term, Quantity *const *arguments)
{
    const char *key = arena_format(p->arena, "%d%s", (int)term->kind,
                                   term->callee ? term->callee->name.text : "");
    for (size_t i = 0; i < term->operands.count; i++) {
        if (!arguments[i])
            return NULL;
        key = arena_format(p->arena, "%s,%s", key, arguments[i]->key);
    }
    return unknown(p, key, term->sort, -INFINITY);
}

static Quantity *translate(Problem *p, const Term *term, Meaning meaning)
{
    const Value *value = term->value ? meaning[term->value->index] : NULL;
    if (term->kind == TERM_HAS)
        return constant(p, SORT_BOOL, value != NULL);
    if (term->value)
        return value ? fact(p, term, value) : NULL;
    Quantity **parts = arena_alloc(p->arena, term->operands.count, sizeof *parts);
    for (size_t i = 0; i < term->operands.count; i++)
        parts[i] = translate(p, term->operands.at[i], meaning);
    switch (term->kind) {
    case TERM_CONSTANT:
        return constant(p, term->sort, constant_value(p->ground->table, term));
    case TERM_UNARY:
        return term->sort == SORT_BOOL
                   ? negation(p, parts[0])
                   : operation(p, term->sort, constant(p, term->sort, 0), "-", parts[0]);
    case TERM_BINARY:
        return operation(p, term->sort, parts[0], term->text, parts[1]);
    case TERM_TO_FLOAT:
        return operation(p, SORT_FLOAT, parts[0], "*", constant(p, SORT_FLOAT, 1));
    case TERM_CHOICE:
        return choice(p, term->sort, parts);
    case TERM_SINCE:
        return operation(p, SORT_BOOL, unknown(p, "release", SORT_INT, 0),
                         ">=", constant(p, SORT_INT, (double)term->integer));
    case TERM_PRECEDES:
        return operation(p, SORT_BOOL, parts[0], "<", parts[1]);
    default:
        return call(p, term, parts);
    }
}

/* A condition that reads an absent value holds. */
static Quantity *condition(Problem *p, const Term *term, Meaning meaning)
{
    Quantity *quantity = translate(p, term, meaning);
    return quantity ? quantity : constant(p, SORT_BOOL, 1);
}

static void demand(Problem *p, Quantity *quantity)
{
    if (is(quantity->symbol, "&&")) {
        demand(p, quantity->operands[0]);
        demand(p, quantity->operands[1]);
    } else {
        APPEND(p->arena, &p->demands, quantity);
    }
}

void problem_add(Problem *p, const Claim *claim)
{
    Quantity *all =
        claim->term ? condition(p, claim->term, claim->meaning) : constant(p, SORT_BOOL, 1);
    for (size_t i = 0; !claim->term && i < claim->declined->conditions.count; i++)
        all = operation(p, SORT_BOOL, all, "&&",
                        condition(p, claim->declined->conditions.at[i], claim->meaning));
    demand(p, claim->denied != !claim->term ? negation(p, all) : all);
}
