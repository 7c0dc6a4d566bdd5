#include "gen/expr/term.h"

#include <string.h>

Term *new_term(Arena *arena, Term wish)
{
    Term *term = NEW(arena, Term);
    *term = wish;
    return term;
}

Term *new_constant(Arena *arena, Span span, Sort sort, int64_t integer)
{
    return new_term(arena, (Term){TERM_CONSTANT, sort, span, .integer = integer});
}

const Term *new_real(Arena *arena, Span span, Sort sort, double real)
{
    return new_term(arena, (Term){TERM_CONSTANT, sort, span,
                                  .real = sort == SORT_FLOAT ? (double)(float)real : real});
}

const Term *new_conversion(Arena *arena, const Term *term, Sort sort)
{
    if (term->sort == sort)
        return term;
    if (term->kind == TERM_CONSTANT && term->sort == SORT_INT && sort == SORT_FLOAT)
        return new_real(arena, term->span, sort, (float)term->integer);
    Term *conversion = new_term(arena, (Term){TERM_CONVERT, sort, .span = term->span});
    APPEND(arena, &conversion->operands, term);
    return conversion;
}

const Term *new_choice(Arena *arena, const Term *test, const Term *yes, const Term *no)
{
    Term *choice = new_term(arena, (Term){TERM_CHOICE, yes->sort, span_join(test->span, no->span),
                                          .enumeration = yes->enumeration});
    APPEND(arena, &choice->operands, test);
    APPEND(arena, &choice->operands, yes);
    APPEND(arena, &choice->operands, no);
    return choice;
}

const Term *new_operation(Arena *arena, Span span, Operator op, const Term *left, const Term *right)
{
    const Sort sort = operator_info(op)->gives_truth ? SORT_BOOL : left->sort;
    Term *term = new_term(arena, (Term){TERM_OPERATOR, sort, span, .op = op});
    APPEND(arena, &term->operands, left);
    if (right)
        APPEND(arena, &term->operands, right);
    return term;
}

const Term *new_axes(Arena *arena, Term fact)
{
    Term *list = new_term(
        arena, (Term){TERM_LIST, SORT_LIST, fact.span, .text = fact.kind == TERM_NE ? "ne" : "nb"});
    for (fact.integer = 0; fact.integer < RANK; fact.integer++)
        APPEND(arena, &list->operands, new_term(arena, fact));
    return list;
}

bool sort_is_real(Sort sort)
{
    return sort == SORT_FLOAT || sort == SORT_DOUBLE;
}

bool term_applies(const Term *term, Operator op)
{
    return term->kind == TERM_OPERATOR && term->op == op;
}

bool term_contains(const Term *term, TermKind kind)
{
    bool found = term->kind == kind;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = term_contains(term->operands.at[i], kind);
    return found;
}

bool same_terms(const Term *a, const Term *b)
{
    bool same = a->kind == b->kind && a->sort == b->sort && a->op == b->op &&
                a->value == b->value && a->index == b->index && a->integer == b->integer &&
                a->real == b->real && a->callee == b->callee &&
                a->operands.count == b->operands.count &&
                (a->kind != TERM_ATTRIBUTE || strcmp(a->text, b->text) == 0);
    for (size_t i = 0; i < a->operands.count && same; i++)
        same = same_terms(a->operands.at[i], b->operands.at[i]);
    return same;
}

const char *term_attribute(const Term *term)
{
    while (term->kind == TERM_CHOICE || term->kind == TERM_CONVERT)
        term = term->operands.at[term->operands.count - 1];
    return term->kind == TERM_ATTRIBUTE ? term->text : NULL;
}
