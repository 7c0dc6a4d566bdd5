/* Types expressions. */
#include "gen/check/checker.h"

#include <float.h>
#include <math.h>

static const char *const sort_names[] = {
    [SORT_BOOL] = "a condition", [SORT_INT] = "an integer", [SORT_FLOAT] = "a float",
    [SORT_TYPE] = "a type",      [SORT_OP] = "an op",       [SORT_TENSOR] = "a tensor"};

Term *new_term(Checker *c, TermKind kind, Sort sort, Span span)
{
    Term *term = NEW(c->arena, Term);
    *term = (Term){.kind = kind, .sort = sort, .span = span};
    return term;
}

static Term *new_constant(Checker *c, Sort sort, Span span, const char *text, int64_t integer)
{
    Term *term = new_term(c, TERM_CONSTANT, sort, span);
    term->text = text;
    term->integer = integer;
    return term;
}

const Term *new_integer(Checker *c, Span span, int64_t integer)
{
    return new_constant(c, SORT_INT, span, NULL, integer);
}

static const Term *new_float(Checker *c, Span span, float real)
{
    Term *term = new_term(c, TERM_CONSTANT, SORT_FLOAT, span);
    term->real = real;
    return term;
}

static Term *new_operation(Checker *c, TermKind kind, Sort sort, Span span, const Term *operand)
{
    Term *term = new_term(c, kind, sort, span);
    APPEND(c->arena, &term->operands, operand);
    return term;
}

const Term *new_choice(Checker *c, const Term *test, const Term *yes, const Term *no)
{
    Term *choice = new_operation(c, TERM_CHOICE, yes->sort, span_join(test->span, no->span), test);
    choice->enumeration = yes->enumeration;
    APPEND(c->arena, &choice->operands, yes);
    APPEND(c->arena, &choice->operands, no);
    return choice;
}

const Term *as_float(Checker *c, const Term *number)
{
    if (number->sort == SORT_FLOAT)
        return number;
    if (number->kind == TERM_CONSTANT)
        return new_float(c, number->span, (float)number->integer);
    return new_operation(c, TERM_TO_FLOAT, SORT_FLOAT, number->span, number);
}

static bool is_number(const Term *term)
{
    return term->sort == SORT_INT || term->sort == SORT_FLOAT;
}

static bool expect(Checker *c, const Term *term, bool fits, const char *wanted)
{
    if (fits)
        return true;
    report_error(c->diagnostics, term->span, "expected %s, but this is %s", wanted,
                 sort_names[term->sort]);
    if (term->sort == SORT_TENSOR && term->value)
        report_note(c->diagnostics, NOWHERE, "name one of its fields, such as %s.ne[0]",
                    term->value->name);
    else if (term->sort == SORT_INT && wanted == sort_names[SORT_BOOL])
        report_note(c->diagnostics, NOWHERE, "compare it with something, as in '... != 0'");
    return false;
}

static bool expect_sort(Checker *c, const Term *term, Sort sort)
{
    return expect(c, term, term->sort == sort, sort_names[sort]);
}

const Term *check_sorted(Checker *c, const Scope *scope, const Expr *expr, Sort sort)
{
    const Term *term = check_term(c, scope, expr, NULL);
    if (term && sort == SORT_FLOAT && is_number(term))
        return as_float(c, term);
    return term && expect_sort(c, term, sort) ? term : NULL;
}

static const Term *find_enum_constant(Checker *c, const Enum *enumeration, Name name)
{
    const EnumConstant *constant = enum_find_constant(enumeration, name.text);
    if (!constant)
        return NULL;
    Term *term = new_constant(c, SORT_INT, name.span, name.text, constant->value);
    term->enumeration = enumeration;
    return term;
}

static const Term *find_constant_like(Checker *c, Name name, const Term *like)
{
    if (like->enumeration)
        return find_enum_constant(c, like->enumeration, name);
    if ((like->sort == SORT_TYPE && table_find_type(c->table, name.text)) ||
        (like->sort == SORT_OP && table_find_op(c->table, name.text)))
        return new_constant(c, like->sort, name.span, name.text, 0);
    return NULL;
}

static const Term *find_constant(Checker *c, Name name)
{
    if (same_text(name.text, "true") || same_text(name.text, "false"))
        return new_constant(c, SORT_BOOL, name.span, NULL, name.text[0] == 't');
    if (same_text(name.text, "inf"))
        return new_float(c, name.span, INFINITY);
    const Term *term = NULL;
    for (size_t i = 0; i < c->table->enums.count && !term; i++)
        term = find_enum_constant(c, c->table->enums.at[i], name);
    if (!term)
        term = find_constant_like(c, name, &(Term){.sort = SORT_TYPE});
    return term ? term : find_constant_like(c, name, &(Term){.sort = SORT_OP});
}

static void report_unknown_name(Checker *c, const Scope *scope, Name name, const Term *like)
{
    report_error(c->diagnostics, name.span, "unknown name '%s'", name.text);
    Spelling spelling = {.word = name.text};
    if (like && like->enumeration)
        for (size_t i = 0; i < like->enumeration->constants.count; i++)
            spelling_consider(&spelling, like->enumeration->constants.at[i].name.text);
    else if (like && like->sort == SORT_TYPE)
        for (size_t i = 0; i < c->table->types.count; i++)
            spelling_consider(&spelling, c->table->types.at[i].name.text);
    else if (like && like->sort == SORT_OP)
        for (size_t i = 0; i < c->table->ops.count; i++)
            spelling_consider(&spelling, c->table->ops.at[i].name.text);
    else if (!scope_find(scope, name.text))
        scope_suggest(scope, &spelling);
    report_spelling(c->diagnostics, &spelling);
}

static const Term *check_name(Checker *c, const Scope *scope, Name name, const Term *like)
{
    const Term *term = like ? find_constant_like(c, name, like) : NULL;
    if (term)
        return term;
    const Symbol *symbol = scope_find(scope, name.text);
    if (symbol && symbol->value)
        return new_fact(c, TERM_TENSOR, SORT_TENSOR, name.span, resolve(symbol->value));
    if (symbol && symbol->size) {
        Term *size = NEW(c->arena, Term);
        *size = *symbol->size;
        size->span = name.span;
        return size;
    }
    term = find_constant(c, name);
    if (!term)
        report_unknown_name(c, scope, name, like);
    return term;
}

static const Term *check_float(Checker *c, const Expr *expr)
{
    if (fabs(expr->real) < (double)FLT_MAX + 0x1p103) /* what rounds to FLT_MAX at most */
        return new_float(c, expr->span, (float)expr->real);
    report_error(c->diagnostics, expr->span, "this is too large for a float; infinity is 'inf'");
    return NULL;
}

static const Term *check_unary(Checker *c, const Scope *scope, const Expr *expr)
{
    const Term *operand = check_term(c, scope, expr->operands.at[0], NULL);
    const bool minus = same_text(expr->name.text, "-");
    if (!operand || !(minus ? expect(c, operand, is_number(operand), "a number")
                            : expect_sort(c, operand, SORT_BOOL)))
        return NULL;
    if (minus && operand->kind == TERM_CONSTANT)
        return operand->sort == SORT_INT ? new_integer(c, expr->span, -operand->integer)
                                         : new_float(c, expr->span, -operand->real);
    Term *term = new_operation(c, TERM_UNARY, operand->sort, expr->span, operand);
    term->text = expr->name.text;
    return term;
}

/* Brings two terms to one sort. */
static bool unify(Checker *c, const Term **left, const Term **right)
{
    const Term *a = *left;
    const Term *b = *right;
    if (!expect(c, a, a->sort != SORT_TENSOR, "a number"))
        return false;
    if (a->enumeration && b->enumeration && a->enumeration != b->enumeration) {
        report_error(c->diagnostics, b->span, "expected a value of '%s', but this is one of '%s'",
                     a->enumeration->name.text, b->enumeration->name.text);
        return false;
    }
    if (a->sort == b->sort || !is_number(a) || !is_number(b))
        return expect_sort(c, b, a->sort);
    *left = as_float(c, a);
    *right = as_float(c, b);
    return true;
}

static bool check_sides(Checker *c, const char *symbol, const Term **left, const Term **right)
{
    if (same_text(symbol, "&&") || same_text(symbol, "||"))
        return expect_sort(c, *left, SORT_BOOL) && expect_sort(c, *right, SORT_BOOL);
    if (same_text(symbol, "%"))
        return expect_sort(c, *left, SORT_INT) && expect_sort(c, *right, SORT_INT);
    if (same_text(symbol, "==") || same_text(symbol, "!="))
        return unify(c, left, right);
    return expect(c, *left, is_number(*left), "a number") &&
           expect(c, *right, is_number(*right), "a number") && unify(c, left, right);
}

const Term *check_binary(Checker *c, Span span, const char *symbol, const Term *left,
                         const Term *right)
{
    if (!left || !right || !check_sides(c, symbol, &left, &right))
        return NULL;
    const bool arithmetic = strchr("+-*/%", symbol[0]);
    Term *term = new_operation(c, TERM_BINARY, arithmetic ? left->sort : SORT_BOOL, span, left);
    term->text = symbol;
    APPEND(c->arena, &term->operands, right);
    return term;
}

/* A bare name is looked up second, so that the other side can tell what it is. */
static void check_pair(Checker *c, const Scope *scope, Expr *const *exprs, const Term **terms)
{
    const size_t first = exprs[0]->kind == EXPR_NAME ? 1 : 0;
    terms[first] = check_term(c, scope, exprs[first], NULL);
    terms[1 - first] = check_term(c, scope, exprs[1 - first], terms[first]);
}

static bool same_fields(const TermList *left, const TermList *right)
{
    for (size_t i = 0; i < left->count && left->count == right->count; i++) {
        const char *a = term_attribute(left->at[i]);
        const char *b = term_attribute(right->at[i]);
        if ((a || b) && !(a && b && same_text(a, b)))
            return false;
    }
    return left->count == right->count;
}

static const Term *compare_wholes(Checker *c, const Scope *scope, const Expr *expr)
{
    TermList left = {0};
    TermList right = {0};
    const bool has_left = check_whole_field(c, scope, expr->operands.at[0], &left);
    if (!check_whole_field(c, scope, expr->operands.at[1], &right) || !has_left)
        return NULL;
    if (!same_fields(&left, &right)) {
        report_error(c->diagnostics, expr->span, "the two sides do not have the same fields");
        return NULL;
    }
    const char *symbol = expr->name.text;
    const Term *all = NULL;
    for (size_t i = 0; i < left.count; i++) {
        const Term *one = check_binary(c, expr->span, symbol, left.at[i], right.at[i]);
        all = i == 0 ? one : check_binary(c, expr->span, symbol[0] == '=' ? "&&" : "||", all, one);
    }
    return all;
}

static const Term *check_operator(Checker *c, const Scope *scope, const Expr *expr)
{
    const char *symbol = expr->name.text;
    if ((same_text(symbol, "==") || same_text(symbol, "!=")) &&
        (is_whole_field(expr->operands.at[0]) || is_whole_field(expr->operands.at[1])))
        return compare_wholes(c, scope, expr);
    const Term *sides[2];
    check_pair(c, scope, expr->operands.at, sides);
    return check_binary(c, expr->span, symbol, sides[0], sides[1]);
}

static const Term *check_choice(Checker *c, const Scope *scope, const Expr *expr)
{
    const Term *test = check_sorted(c, scope, expr->operands.at[0], SORT_BOOL);
    const Term *arms[2];
    check_pair(c, scope, expr->operands.at + 1, arms);
    if (!test || !arms[0] || !arms[1] || !unify(c, &arms[0], &arms[1]))
        return NULL;
    return new_choice(c, test, arms[0], arms[1]);
}

static const Term *check_index(Checker *c, const Scope *scope, const Expr *expr)
{
    const Expr *field = expr->operands.at[0];
    if (!is_whole_field(field) || same_text(field->name.text, "attrs")) {
        report_error(c->diagnostics, expr->span, "only .ne and .nb can be indexed");
        return NULL;
    }
    TermList all = {0};
    const bool known = check_whole_field(c, scope, field, &all);
    const int axis = check_axis(c, expr->operands.at[1]);
    if (!known || axis < 0)
        return NULL;
    Term *term = new_fact(c, all.at[axis]->kind, SORT_INT, expr->span, all.at[axis]->value);
    term->integer = axis;
    return term;
}

const Term *check_term(Checker *c, const Scope *scope, const Expr *expr, const Term *like)
{
    switch (expr->kind) {
    case EXPR_INT:
        return new_integer(c, expr->span, expr->integer);
    case EXPR_FLOAT:
        return check_float(c, expr);
    case EXPR_NAME:
        return check_name(c, scope, expr->name, like);
    case EXPR_FIELD:
        return check_field(c, expr->span, field_owner(c, scope, expr), expr->name);
    case EXPR_INDEX:
        return check_index(c, scope, expr);
    case EXPR_CALL:
        return check_call(c, scope, expr);
    case EXPR_UNARY:
        return check_unary(c, scope, expr);
    case EXPR_BINARY:
        return check_operator(c, scope, expr);
    case EXPR_CHOICE:
        return check_choice(c, scope, expr);
    case EXPR_STRING:
    case EXPR_WILDCARD:
    case EXPR_LIST:
        break;
    }
    report_error(c->diagnostics, expr->span, "%s has no meaning here",
                 expr->kind == EXPR_STRING ? "a string"
                 : expr->kind == EXPR_LIST ? "a list"
                                           : "'_'");
    return NULL;
}

static void find_list(Checker *c, const Term *term, const Value **list)
{
    if (term->value && term->value->kind == VALUE_LIST && term->kind != TERM_HAS) {
        if (*list && *list != term->value)
            report_error(c->diagnostics, term->span, "one condition cannot read two lists");
        *list = term->value;
    }
    for (size_t i = 0; i < term->operands.count; i++)
        find_list(c, term->operands.at[i], list);
}

const Value *term_list(Checker *c, const Term *term)
{
    const Value *list = NULL;
    find_list(c, term, &list);
    return list;
}

const Term *without_list(Checker *c, const Term *term)
{
    const Value *list = term ? term_list(c, term) : NULL;
    if (!list)
        return term;
    report_error(c->diagnostics, term->span,
                 "'%s' is a list, and only 'where' can speak of its elements", list->name);
    return NULL;
}
