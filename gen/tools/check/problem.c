#include "gen/tools/check/problem.h"

#include <assert.h>
#include <math.h>

static Datum read_unknown(const void *problem, const Term *unknown)
{
    return ((const Problem *)problem)->unknowns.at[unknown->index].value;
}

Datum problem_value(const Problem *p, const Term *term)
{
    return evaluate_term(&(Facts){read_unknown, p}, term);
}

static const Term *truth(const Problem *p, bool holds)
{
    return new_constant(p->arena, NOWHERE, SORT_BOOL, holds);
}

static bool is_constant(const Term *term)
{
    return term && term->kind == TERM_CONSTANT;
}

static const Term *unknown(Problem *p, const Term *meaning, double least)
{
    size_t index = 0;
    while (index < p->unknowns.count && !same_terms(p->unknowns.at[index].meaning, meaning))
        index++;
    if (index == p->unknowns.count)
        APPEND(p->arena, &p->unknowns, (Unknown){meaning, .least = least});
    return new_term(p->arena, (Term){TERM_UNKNOWN, meaning->sort, .index = index});
}

/* Of an operator or a conversion, whose operands are simplified already. */
static const Term *simplified(Problem *p, const Term *term)
{
    const Datum value = problem_value(p, term);
    if (value.known)
        return value.is_real ? new_real(p->arena, NOWHERE, term->sort, value.real)
                             : new_constant(p->arena, NOWHERE, term->sort, value.integer);
    const Term *last = term->operands.at[term->operands.count - 1];
    const bool is_periodic = term_applies(term, OPERATOR_REMAINDER) &&
                             term->operands.at[0]->kind == TERM_UNKNOWN && is_constant(last) &&
                             last->integer > 0;
    return p->is_loose && term->sort != SORT_BOOL && !is_periodic && !value.fault
               ? unknown(p, term, -INFINITY)
               : term;
}

static const Term *operation(Problem *p, Operator op, const Term *a, const Term *b)
{
    if (is_constant(a) && (op == OPERATOR_AND || op == OPERATOR_OR))
        return (a->integer != 0) == (op == OPERATOR_OR) ? a : b;
    if (!a || (!b && operator_info(op)->arity == 2))
        return NULL;
    return simplified(p, new_operation(p->arena, NOWHERE, op, a, b));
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

static const Term *fact(Problem *p, const Term *term, const Value *value)
{
    double least = term->kind == TERM_ATTRIBUTE || term->kind == TERM_OFFSET ? -INFINITY : 0;
    if (term->kind == TERM_NE) {
        while (step_keeps_shape(value) && form_operand(p->ground, value, 0))
            value = form_operand(p->ground, value, 0);
        least = !p->is_loose || has_elements(p->ground, value);
    }
    Term *meaning = new_term(p->arena, *term);
    meaning->value = value;
    return unknown(p, meaning, least);
}

/* `term` has its operands translated. */
static const Term *combine(Problem *p, const Term *term)
{
    const Term *const *parts = term->operands.at;
    const bool is_operation = term->kind == TERM_OPERATOR || term->kind == TERM_PRECEDES;
    assert(parts || (!is_operation && term->kind != TERM_CHOICE));
    if (is_operation)
        return operation(p, term->kind == TERM_PRECEDES ? OPERATOR_LESS : term->op, parts[0],
                         term->operands.count > 1 ? parts[1] : NULL);
    if (term->kind == TERM_CHOICE && is_constant(parts[0]))
        return parts[parts[0]->integer ? 1 : 2];
    for (size_t i = 0; i < term->operands.count; i++)
        if (!parts[i])
            return NULL;
    if (term->kind == TERM_CONSTANT || term->kind == TERM_CHOICE)
        return term;
    /* All that is known of an extern or of storage is that it answers alike when asked alike. */
    return term->kind == TERM_CONVERT ? simplified(p, term) : unknown(p, term, -INFINITY);
}

/* Returns NULL for a term that reads an absent value. */
static const Term *translate(Problem *p, const Term *term, Meaning meaning)
{
    static const Term release = {TERM_SINCE, .sort = SORT_INT};
    const Value *value = term->value ? meaning[term->value->index] : NULL;
    if (term->kind == TERM_HAS)
        return truth(p, value != NULL);
    if (term->value)
        return value ? fact(p, term, value) : NULL;
    if (term->kind == TERM_SINCE)
        return operation(p, OPERATOR_AT_LEAST, unknown(p, &release, 0),
                         new_constant(p->arena, NOWHERE, SORT_INT, term->integer));
    Term *copy = new_term(p->arena, *term);
    copy->operands = (TermList){0};
    for (size_t i = 0; i < term->operands.count; i++)
        APPEND(p->arena, &copy->operands, translate(p, term->operands.at[i], meaning));
    return combine(p, copy);
}

/* A condition that reads an absent value holds. */
static const Term *condition(Problem *p, const Term *term, Meaning meaning)
{
    const Term *translated = translate(p, term, meaning);
    return translated ? translated : truth(p, true);
}

static void demand(Problem *p, const Term *term)
{
    if (term_applies(term, OPERATOR_AND)) {
        demand(p, term->operands.at[0]);
        demand(p, term->operands.at[1]);
    } else {
        APPEND(p->arena, &p->demands, term);
    }
}

void problem_add(Problem *p, const Claim *claim)
{
    const Term *all = claim->term ? condition(p, claim->term, claim->meaning) : truth(p, true);
    for (size_t i = 0; !claim->term && i < claim->declined->conditions.count; i++)
        all = operation(p, OPERATOR_AND, all,
                        condition(p, claim->declined->conditions.at[i], claim->meaning));
    demand(p, claim->denied != !claim->term ? operation(p, OPERATOR_NOT, all, NULL) : all);
}
