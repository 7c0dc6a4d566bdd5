#include "gen/expr/evaluate.h"

#include <math.h>
#include <string.h>

Datum integer_datum(int64_t integer)
{
    return (Datum){.known = true, .integer = integer, .real = (double)integer};
}

Datum real_datum(double real)
{
    return (Datum){.known = true, .is_real = true, .real = real};
}

static Datum fault(const Term *term, const char *cause)
{
    return (Datum){.fault = cause, .culprit = term};
}

static Datum convert(const Term *term, Datum from)
{
    if (!from.known || term->sort == SORT_NUMBER)
        return from;
    if (term->sort == SORT_BOOL)
        return integer_datum(from.real != 0);
    if (term->sort == SORT_FLOAT)
        return real_datum(from.is_real ? (float)from.real : (float)from.integer);
    if (term->sort == SORT_DOUBLE)
        return real_datum(from.real);
    if (!from.is_real)
        return from;
    if (term->operands.at[0]->sort == SORT_NUMBER)
        return fault(term, "expected a whole number");
    return fabs(from.real) < 0x1p63 ? integer_datum((int64_t)from.real)
                                    : fault(term, "the result does not fit 64 bits");
}

static Datum apply(const Term *term, Datum a, Datum b)
{
    const Operator op = term->op;
    const bool by_zero = (op == OPERATOR_DIVIDE || op == OPERATOR_REMAINDER) && b.real == 0;
    const bool of_reals = a.is_real || b.is_real;
    if (by_zero && (!of_reals || term->sort == SORT_FLOAT))
        return fault(term, "division by zero");
    if (term->operands.at[0]->sort == SORT_LIST)
        return integer_datum(!memcmp(a.list, b.list, sizeof a.list) == (op == OPERATOR_EQUAL));
    if (of_reals) {
        const double real = apply_to_reals(op, a.real, b.real);
        if (term->sort == SORT_BOOL)
            return integer_datum(real != 0);
        return real_datum(term->sort == SORT_FLOAT ? (double)(float)real : real);
    }
    int64_t result;
    if (apply_to_integers(op, a.integer, b.integer, &result))
        return integer_datum(result);
    const bool shifts = op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
    return fault(term, shifts ? "the shift is out of range" : "the result does not fit 64 bits");
}

static bool decides(const Term *term, Datum side)
{
    return side.known && term_applies(term, side.integer ? OPERATOR_OR : OPERATOR_AND);
}

/* Of an operator or an index. */
static Datum evaluate_operation(const Facts *facts, const Term *term)
{
    const Datum a = evaluate_term(facts, term->operands.at[0]);
    if (a.fault || decides(term, a))
        return a;
    const Datum b = term->operands.count > 1 ? evaluate_term(facts, term->operands.at[1]) : a;
    if (decides(term, b))
        return b;
    if (!a.known || !b.known)
        return a.known ? b : a;
    if (term->kind == TERM_OPERATOR)
        return apply(term, a, b);
    return (uint64_t)b.integer < a.length ? integer_datum(a.list[b.integer])
                                          : fault(term, "there is no such axis");
}

static Datum evaluate_list(const Facts *facts, const Term *term)
{
    Datum list = {.known = true, .length = term->operands.count};
    if (list.length == 0 || list.length > RANK)
        return fault(term, "a tensor has from 1 to 4 axes");
    for (size_t i = 0; i < list.length; i++) {
        const Datum element = evaluate_term(facts, term->operands.at[i]);
        if (!element.known)
            return element;
        list.list[i] = element.integer;
    }
    return list;
}

static Datum evaluate_choice(const Facts *facts, const Term *term)
{
    const Datum test = evaluate_term(facts, term->operands.at[0]);
    return test.known ? evaluate_term(facts, term->operands.at[test.integer ? 1 : 2]) : test;
}

Datum evaluate_term(const Facts *facts, const Term *term)
{
    switch (term->kind) {
    case TERM_CONSTANT:
        return sort_is_real(term->sort) ? real_datum(term->real) : integer_datum(term->integer);
    case TERM_OPERATOR:
    case TERM_INDEX:
        return evaluate_operation(facts, term);
    case TERM_CONVERT:
        return convert(term, evaluate_term(facts, term->operands.at[0]));
    case TERM_CHOICE:
        return evaluate_choice(facts, term);
    case TERM_LIST:
        return evaluate_list(facts, term);
    case TERM_FAULT:
        return fault(term, term->text);
    default:
        return facts->read(facts->context, term);
    }
}
