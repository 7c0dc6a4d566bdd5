#include "gen/expr/typing.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* ---- Conversions ---- */

Sort real_sort(const Typer *t)
{
    return t->typing == TYPING_SHAPE ? SORT_DOUBLE : SORT_FLOAT;
}

static const char *sort_name(const Typer *t, Sort sort)
{
    static const char *const names[] = {
        [SORT_BOOL] = "a condition", [SORT_INT] = "an integer",  [SORT_NUMBER] = "a number",
        [SORT_FLOAT] = "a float",    [SORT_DOUBLE] = "a real",   [SORT_TYPE] = "a type",
        [SORT_OP] = "an op",         [SORT_TENSOR] = "a tensor", [SORT_LIST] = "a list"};
    return sort == SORT_INT && t->typing != TYPING_RULE ? "a whole number" : names[sort];
}

static const Term *wrong_sort(const Typer *t, const Term *term, Sort wanted)
{
    Arena *arena = t->diagnostics->arena;
    const char *text = arena_format(arena, "expected %s, but this is %s", sort_name(t, wanted),
                                    sort_name(t, term->sort));
    /* A table must load even if no test could use one of its shapes. */
    if (t->typing == TYPING_SHAPE)
        return new_term(arena, (Term){TERM_FAULT, wanted, term->span,
                                      .text = term->kind == TERM_FAULT ? term->text : text});
    report_error(t->diagnostics, term->span, "%s", text);
    if (term->sort == SORT_TENSOR)
        report_note(t->diagnostics, NOWHERE, "name one of its fields, such as %s.ne[0]",
                    term->text);
    else if (term->sort == SORT_LIST)
        report_note(t->diagnostics, NOWHERE, "'.%s' is several values: %s", term->text,
                    term_attribute(term->operands.at[0])
                        ? "compare it with another '.attrs', or pass it on whole"
                        : "index it, or compare it with another by == or !=");
    else if (term->sort == SORT_INT && wanted == SORT_BOOL)
        report_note(t->diagnostics, NOWHERE, "compare it with something, as in '... != 0'");
    else if (term->sort == SORT_FLOAT && wanted == SORT_INT && t->typing != TYPING_RULE)
        report_note(t->diagnostics, NOWHERE, "int(...) drops its fraction");
    return NULL;
}

static bool converts(const Typer *t, Sort from, Sort to)
{
    if (from > SORT_DOUBLE || to > SORT_DOUBLE)
        return false;
    if (from == SORT_BOOL || to == SORT_BOOL)
        return t->typing != TYPING_RULE;
    return from < to || from == SORT_NUMBER || to == SORT_NUMBER;
}

const Term *coerce(const Typer *t, const Term *term, Sort sort)
{
    if (!term || term->sort == sort)
        return term;
    return converts(t, term->sort, sort) ? new_conversion(t->diagnostics->arena, term, sort)
                                         : wrong_sort(t, term, sort);
}

static const Term *as_number(const Typer *t, const Term *term)
{
    const Sort least = t->typing == TYPING_FORMULA ? SORT_FLOAT : SORT_INT;
    if (term->sort >= SORT_INT && term->sort <= SORT_DOUBLE)
        return term;
    return converts(t, term->sort, least) ? coerce(t, term, least)
                                          : wrong_sort(t, term, SORT_NUMBER);
}

/* Brings two terms to one sort. */
static bool unify(const Typer *t, const Term **left, const Term **right)
{
    const Term *a = *left;
    const Term *b = *right;
    if (t->typing != TYPING_SHAPE && (a->sort == SORT_TENSOR || a->sort == SORT_LIST))
        return wrong_sort(t, a, SORT_NUMBER);
    if (a->enumeration && b->enumeration && strcmp(a->enumeration, b->enumeration) != 0) {
        report_error(t->diagnostics, b->span, "expected a value of '%s', but this is one of '%s'",
                     a->enumeration, b->enumeration);
        return false;
    }
    if (a->sort < b->sort && converts(t, a->sort, b->sort))
        *left = coerce(t, a, b->sort);
    *right = coerce(t, b, (*left)->sort);
    return *right != NULL;
}

/* ---- Operators ---- */

static bool is_equality(Operator op)
{
    return op == OPERATOR_EQUAL || op == OPERATOR_UNEQUAL;
}

static bool is_bit_operator(Operator op)
{
    return operator_info(op)->takes == TAKES_INTEGERS;
}

static const Term *as_operand(const Typer *t, Operator op, const Term *term)
{
    const unsigned takes = operator_info(op)->takes;
    if (is_bit_operator(op) && term->sort == SORT_BOOL) {
        report_error(t->diagnostics, term->span, "'%s' takes integers, but this is a condition",
                     operator_info(op)->spelling);
        report_note(t->diagnostics, NOWHERE,
                    "as in C, a test of bits needs parentheses, '(n & 1) == 0', and conditions are "
                    "joined by && and ||");
        return NULL;
    }
    const bool in_formula = t->typing == TYPING_FORMULA || t->typing == TYPING_INDEX;
    if (is_bit_operator(op) || (op == OPERATOR_REMAINDER && !in_formula))
        return coerce(t, term, SORT_INT);
    if (takes == TAKES_TRUTHS || takes == TAKES_REALS)
        return coerce(t, term, takes == TAKES_TRUTHS ? SORT_BOOL : real_sort(t));
    return is_equality(op) ? term : as_number(t, term);
}

static bool same_fields(const TermList *left, const TermList *right)
{
    for (size_t i = 0; i < left->count && left->count == right->count; i++) {
        const char *a = term_attribute(left->at[i]);
        const char *b = term_attribute(right->at[i]);
        if ((a || b) && !(a && b && strcmp(a, b) == 0))
            return false;
    }
    return left->count == right->count;
}

/* Generated code has no lists, so there they are compared element by element. */
static const Term *compare_fields(const Typer *t, Span span, Operator op, const Term *left,
                                  const Term *right)
{
    if (left->sort != right->sort) {
        report_error(t->diagnostics, (left->sort == SORT_LIST ? right : left)->span,
                     "expected '.ne', '.nb' or '.attrs' here too");
        return NULL;
    }
    if (!same_fields(&left->operands, &right->operands)) {
        report_error(t->diagnostics, span, "the two sides do not have the same fields");
        return NULL;
    }
    const Operator join = op == OPERATOR_EQUAL ? OPERATOR_AND : OPERATOR_OR;
    const Term *all = NULL;
    for (size_t i = 0; i < left->operands.count; i++) {
        const Term *one = type_operation(t, span, op, left->operands.at[i], right->operands.at[i]);
        all = i == 0 ? one : type_operation(t, span, join, all, one);
    }
    return all;
}

const Term *type_operation(const Typer *t, Span span, Operator op, const Term *left,
                           const Term *right)
{
    Arena *arena = t->diagnostics->arena;
    left = left ? as_operand(t, op, left) : NULL;
    if (left && operator_info(op)->arity == 1)
        return new_operation(arena, span, op, left, NULL);
    right = left && right ? as_operand(t, op, right) : NULL;
    if (!right)
        return NULL;
    if (t->typing != TYPING_SHAPE && (left->sort == SORT_LIST || right->sort == SORT_LIST))
        return compare_fields(t, span, op, left, right);
    return unify(t, &left, &right) ? new_operation(arena, span, op, left, right) : NULL;
}

/* The same place, where integers stay integers. */
static Typer keeping_integers(const Typer *t)
{
    Typer inner = *t;
    inner.typing = t->typing == TYPING_FORMULA ? TYPING_INDEX : t->typing;
    return inner;
}

/* A bare name is looked up second, so that the other side can tell what it is. */
static void type_pair(const Typer *t, Expr *const *exprs, const Term **terms)
{
    const size_t first = exprs[0]->kind == EXPR_NAME ? 1 : 0;
    terms[first] = type_expr(t, exprs[first], NULL);
    terms[1 - first] = type_expr(t, exprs[1 - first], terms[first]);
}

static const Term *type_operator(const Typer *outer, const Expr *expr)
{
    const Operator op = find_operator(expr->name.text, (int)expr->operands.count);
    const Typer t = is_bit_operator(op) ? keeping_integers(outer) : *outer;
    const Term *sides[2] = {0};
    if (expr->operands.count == 2)
        type_pair(&t, expr->operands.at, sides);
    else
        sides[0] = type_expr(&t, expr->operands.at[0], NULL);
    const Term *term = type_operation(&t, expr->span, op, sides[0], sides[1]);

    /* So that `bias = -1` fixes an attribute, as `bias = 1` does. */
    if (term && op == OPERATOR_NEGATE && t.typing == TYPING_RULE && sides[0]->kind == TERM_CONSTANT)
        return term->sort == SORT_INT
                   ? new_constant(t.diagnostics->arena, expr->span, SORT_INT, -sides[0]->integer)
                   : new_real(t.diagnostics->arena, expr->span, term->sort, -sides[0]->real);
    return term;
}

/* ---- Functions ---- */

bool check_argument_count(const Typer *t, const Expr *call, size_t fewest, size_t most)
{
    const bool few = call->operands.count < fewest;
    if (!few && call->operands.count <= most)
        return true;
    report_error(t->diagnostics, call->span, "too %s arguments: %s takes %zu", few ? "few" : "many",
                 call->name.text, few ? fewest : most);
    return false;
}

static Operator find_function(const char *name)
{
    const Operator op = find_operator(name, 1);
    return op == OPERATOR_COUNT ? find_operator(name, 2) : op;
}

bool is_function(const char *name)
{
    return strcmp(name, "int") == 0 || find_function(name) != OPERATOR_COUNT;
}

static const Term *type_int(const Typer *outer, const Expr *argument)
{
    const Typer t = keeping_integers(outer);
    const Term *term = type_expr(&t, argument, NULL);
    if (term && term->sort > SORT_INT)
        term = coerce(&t, term, real_sort(&t));
    return term ? new_conversion(t.diagnostics->arena, term, SORT_INT) : NULL;
}

const Term *type_function(const Typer *t, const Expr *call)
{
    const Operator op = find_function(call->name.text);
    const size_t arity = op == OPERATOR_COUNT ? 1 : (size_t)operator_info(op)->arity;
    if (!check_argument_count(t, call, arity, arity))
        return NULL;
    if (op == OPERATOR_COUNT)
        return type_int(t, call->operands.at[0]);
    const Term *term = type_operator(t, call);
    const bool rounds =
        op == OPERATOR_CEIL || op == OPERATOR_FLOOR || op == OPERATOR_ROUND || op == OPERATOR_TRUNC;
    return term && rounds && t->typing != TYPING_FORMULA
               ? new_conversion(t->diagnostics->arena, term, SORT_INT)
               : term;
}

/* ---- The other forms ---- */

const Term *find_literal(const Typer *t, Name name)
{
    if (strcmp(name.text, "inf") == 0)
        return new_real(t->diagnostics->arena, name.span, real_sort(t), INFINITY);
    const bool truth = strcmp(name.text, "true") == 0;
    return truth || strcmp(name.text, "false") == 0
               ? new_constant(t->diagnostics->arena, name.span, SORT_BOOL, truth)
               : NULL;
}

static const Term *type_real(const Typer *t, const Expr *expr)
{
    const bool fits = fabs(expr->real) < (double)FLT_MAX + 0x1p103; /* it rounds to FLT_MAX */
    if (fits || t->typing != TYPING_RULE)
        return new_real(t->diagnostics->arena, expr->span, real_sort(t), expr->real);
    report_error(t->diagnostics, expr->span, "this is too large for a float; infinity is 'inf'");
    return NULL;
}

static const Term *type_choice(const Typer *t, const Expr *expr)
{
    const Term *test = type_as(t, expr->operands.at[0], SORT_BOOL);
    const Term *arms[2];
    type_pair(t, expr->operands.at + 1, arms);
    if (!test || !arms[0] || !arms[1])
        return NULL;
    /* In a shape, `n / (c ? 2 : 2.5)` divides whole numbers if c holds. */
    for (size_t i = 0; i < 2; i++)
        if (arms[i]->sort == SORT_DOUBLE && arms[1 - i]->sort < SORT_DOUBLE)
            arms[i] = coerce(t, arms[i], SORT_NUMBER);
    return unify(t, &arms[0], &arms[1]) ? new_choice(t->diagnostics->arena, test, arms[0], arms[1])
                                        : NULL;
}

int check_axis(Diagnostics *diagnostics, const Expr *expr)
{
    if (expr->kind == EXPR_INT && expr->integer >= 0 && expr->integer < RANK)
        return (int)expr->integer;
    report_error(diagnostics, expr->span, "an axis is a number from 0 to %d", RANK - 1);
    return -1;
}

/* Generated code has no lists, so there an index picks its element at once. */
static const Term *pick_axis(const Typer *t, const Expr *expr)
{
    const Expr *field = expr->operands.at[0];
    const Term *list = field->kind == EXPR_FIELD ? t->field(t, field) : NULL;
    if (field->kind != EXPR_FIELD ||
        (list && (list->sort != SORT_LIST || term_attribute(list->operands.at[0])))) {
        report_error(t->diagnostics, expr->span, "only .ne and .nb can be indexed");
        return NULL;
    }
    const int axis = check_axis(t->diagnostics, expr->operands.at[1]);
    if (!list || axis < 0)
        return NULL;
    Term *element = new_term(t->diagnostics->arena, *list->operands.at[axis]);
    element->span = expr->span;
    return element;
}

/* A list, or an index into one. */
static const Term *type_listing(const Typer *t, const Expr *expr)
{
    const bool is_list = expr->kind == EXPR_LIST;
    Term term = {is_list ? TERM_LIST : TERM_INDEX, is_list ? SORT_LIST : SORT_INT,
                 .span = expr->span};
    for (size_t i = 0; i < expr->operands.count; i++) {
        const Term *part = type_as(t, expr->operands.at[i], is_list || i ? SORT_INT : SORT_LIST);
        if (part)
            APPEND(t->diagnostics->arena, &term.operands, part);
    }
    return term.operands.count == expr->operands.count ? new_term(t->diagnostics->arena, term)
                                                       : NULL;
}

static const Term *type_form(const Typer *t, const Expr *expr, const Term *like)
{
    switch (expr->kind) {
    case EXPR_INT:
        return new_constant(t->diagnostics->arena, expr->span, SORT_INT, expr->integer);
    case EXPR_FLOAT:
        return type_real(t, expr);
    case EXPR_NAME:
        return t->name(t, expr->name, like);
    case EXPR_FIELD:
        return t->field(t, expr);
    case EXPR_CALL:
        return t->call(t, expr);
    case EXPR_UNARY:
    case EXPR_BINARY:
        return type_operator(t, expr);
    case EXPR_CHOICE:
        return type_choice(t, expr);
    case EXPR_INDEX:
        return t->typing == TYPING_SHAPE ? type_listing(t, expr) : pick_axis(t, expr);
    case EXPR_LIST:
        if (t->typing == TYPING_SHAPE)
            return type_listing(t, expr);
        break;
    case EXPR_STRING:
    case EXPR_WILDCARD:
        break;
    }
    report_error(t->diagnostics, expr->span, "%s has no meaning here",
                 expr->kind == EXPR_STRING ? "a string"
                 : expr->kind == EXPR_LIST ? "a list"
                                           : "'_'");
    if (expr->kind == EXPR_WILDCARD)
        report_note(t->diagnostics, NOWHERE, "write a definite value");
    return NULL;
}

const Term *type_expr(const Typer *t, const Expr *expr, const Term *like)
{
    if (!expr || (t->terms && ++*t->terms > MAX_TERMS))
        return NULL;
    const Term *term = type_form(t, expr, like);
    return term && term->sort == SORT_INT && t->typing == TYPING_FORMULA
               ? new_conversion(t->diagnostics->arena, term, SORT_FLOAT)
               : term;
}

const Term *type_as(const Typer *t, const Expr *expr, Sort sort)
{
    return coerce(t, type_expr(t, expr, NULL), sort);
}
