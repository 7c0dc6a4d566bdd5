#include "gen/check/formula.h"

#include "gen/check/settings.h"

#include <string.h>

enum { MAX_TERMS = 2000, RANK = 4 };

static const Function functions[] = {
    {"abs", FUNCTION_SCALAR, 1, 1, true, false},
    {"ceil", FUNCTION_SCALAR, 1, 1, true, true},
    {"cos", FUNCTION_SCALAR, 1, 1, true, false},
    {"erf", FUNCTION_SCALAR, 1, 1, true, false},
    {"exp", FUNCTION_SCALAR, 1, 1, true, false},
    {"exp2", FUNCTION_SCALAR, 1, 1, true, false},
    {"expm1", FUNCTION_SCALAR, 1, 1, true, false},
    {"floor", FUNCTION_SCALAR, 1, 1, true, false},
    {"log", FUNCTION_SCALAR, 1, 1, true, false},
    {"log2", FUNCTION_SCALAR, 1, 1, true, false},
    {"max", FUNCTION_SCALAR, 2, 2, true, false},
    {"min", FUNCTION_SCALAR, 2, 2, true, false},
    {"round", FUNCTION_SCALAR, 1, 1, true, false},
    {"sin", FUNCTION_SCALAR, 1, 1, true, false},
    {"sqrt", FUNCTION_SCALAR, 1, 1, true, false},
    {"tanh", FUNCTION_SCALAR, 1, 1, true, false},
    {"trunc", FUNCTION_SCALAR, 1, 1, true, false},
    {"sum", FUNCTION_REDUCTION, 1, 1, true, false},
    {"mean", FUNCTION_REDUCTION, 1, 1, true, false},
    {"row_max", FUNCTION_REDUCTION, 1, 1, true, false},
    {"has", FUNCTION_HAS, 1, 1, true, true},
    {"at", FUNCTION_AT, 2, 1 + RANK, true, false},
    {"count", FUNCTION_COUNT, 1, 1, false, true},
};
enum { FUNCTIONS = sizeof functions / sizeof *functions };

static const char *const coordinates[] = {"i0", "i1", "i2", "i3", NULL};

typedef struct Expansion Expansion;
struct Expansion {
    const OpScope *scope;
    Purpose purpose;
    size_t *terms;  /* written so far */
    size_t visible; /* how many of the definitions */

    /* Inside the formula of a called op, whose only operand stands for `argument`. */
    const Op *callee;
    const Expr *argument;
    const Expansion *caller;
};

static Expr *expand(const Expansion *e, const Expr *expr);

const Function *find_function(const char *name)
{
    for (size_t i = 0; i < FUNCTIONS; i++)
        if (!strcmp(functions[i].name, name))
            return &functions[i];
    return NULL;
}

static Expr *copy_of(const Expansion *e, const Expr *expr)
{
    Expr *copy = NEW(e->scope->diagnostics->arena, Expr);
    *copy = *expr;
    return copy;
}

/* Copies a node, expanding its operands from `first` on. */
static Expr *expand_operands(const Expansion *e, const Expr *expr, size_t first)
{
    Expr *copy = copy_of(e, expr);
    copy->operands = (ExprList){0};
    for (size_t i = 0; i < expr->operands.count; i++) {
        Expr *operand = i < first ? expr->operands.at[i] : expand(e, expr->operands.at[i]);
        APPEND(e->scope->diagnostics->arena, &copy->operands, operand);
    }
    return copy;
}

static const Operand *check_operand(const Expansion *e, const Expr *expr)
{
    const Op *op = e->scope->op;
    const Operand *operand =
        expr->kind == EXPR_NAME && !e->callee ? op_find_operand(op, expr->name.text) : NULL;
    if (!operand)
        report_error(e->scope->diagnostics, expr->span, "expected an operand of %s", op->name.text);
    return operand;
}

static bool is_constant(const Expansion *e, const char *name)
{
    const OpTable *table = e->scope->table;
    if (!strcmp(name, "inf"))
        return true;
    if (e->purpose == FOR_FORMULA)
        return is_one_of(name, coordinates);
    for (size_t i = 0; i < table->enums.count; i++)
        if (enum_find_constant(table->enums.at[i], name))
            return true;
    return table_find_type(table, name) != NULL;
}

static void report_unknown_name(const Expansion *e, Name name)
{
    const Op *op = e->scope->op;
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < op->operands.count; i++)
        spelling_consider(&spelling, op->operands.at[i].name.text);
    for (size_t i = 0; i < op->attributes.count; i++)
        spelling_consider(&spelling, op->attributes.at[i].name.text);
    for (size_t i = 0; i < e->visible; i++)
        spelling_consider(&spelling, e->scope->definitions.at[i].name.text);
    report_error(e->scope->diagnostics, name.span,
                 "%s has no operand, attribute or earlier definition named '%s'", op->name.text,
                 name.text);
    report_spelling(e->scope->diagnostics, &spelling);
}

static Expr *expand_name(const Expansion *e, const Expr *expr)
{
    const OpScope *scope = e->scope;
    const char *name = expr->name.text;
    if (e->callee)
        return op_find_operand(e->callee, name) ? expand(e->caller, e->argument) : copy_of(e, expr);
    for (size_t i = 0; i < e->visible; i++)
        if (!strcmp(scope->definitions.at[i].name.text, name)) {
            Expansion inner = *e;
            inner.visible = i;
            scope->used[i] = true;
            return expand(&inner, scope->definitions.at[i].value);
        }

    const Operand *operand = op_find_operand(scope->op, name);
    if (operand && e->purpose == FOR_SHAPE) {
        report_error(scope->diagnostics, expr->span, "a shape cannot depend on data in '%s'", name);
        report_note(scope->diagnostics, NOWHERE, "use %s.ne, %s.type or count(%s)", name, name,
                    name);
    } else if (operand && operand->destination)
        report_error(scope->diagnostics, expr->span, "'%s' is a destination, which is not read",
                     name);
    else if (!operand && !op_find_attribute(scope->op, name) && !is_constant(e, name) &&
             !(e->purpose == FOR_SHAPE && op_find_trait(scope->op, name)))
        report_unknown_name(e, expr->name);
    return copy_of(e, expr);
}

static Expr *expand_field(const Expansion *e, const Expr *expr)
{
    static const char *const fields[] = {"ne", "nb", "type", "bytes", NULL};
    check_operand(e, expr->operands.at[0]);
    if (!is_one_of(expr->name.text, fields))
        report_stranger(e->scope->diagnostics, expr->name, "a field of an operand", fields);
    return copy_of(e, expr);
}

static Expr *expand_size(const Expansion *e, const Expr *expr)
{
    const Expr *field = expr->operands.at[0];
    const Expr *axis = expr->operands.at[1];
    if (field->kind == EXPR_FIELD && !strcmp(field->name.text, "ne") && axis->kind == EXPR_INT &&
        axis->integer < RANK)
        check_operand(e, field->operands.at[0]);
    else
        report_error(e->scope->diagnostics, expr->span,
                     "a formula can index only x.ne, by 0, 1, 2 or 3");
    return copy_of(e, expr);
}

/* Only the first coordinate may change along a row, so a kernel can walk whole rows. */
static void check_coordinates(const Expansion *e, const Expr *call, bool along_row)
{
    for (size_t i = 1; i < call->operands.count; i++) {
        const Expr *place = call->operands.at[i];
        const char *const *allowed = coordinates + (along_row && i == 1 ? 0 : 1);
        if (place->kind == EXPR_CALL && !strcmp(place->name.text, "at"))
            check_coordinates(e, place, false);
        else if (place->kind != EXPR_INT &&
                 !(place->kind == EXPR_NAME && is_one_of(place->name.text, allowed)))
            report_error(
                e->scope->diagnostics, place->span,
                "a coordinate is a whole number, i1, i2, i3 or at(...); the first may be i0");
    }
}

static Expr *expand_function(const Expansion *e, const Expr *call, const Function *function)
{
    Diagnostics *diagnostics = e->scope->diagnostics;
    if (call->operands.count < function->fewest || call->operands.count > function->most) {
        const bool few = call->operands.count < function->fewest;
        report_error(diagnostics, call->span, "too %s arguments: %s takes %u", few ? "few" : "many",
                     function->name, few ? function->fewest : function->most);
        return copy_of(e, call);
    }
    if (function->kind == FUNCTION_SCALAR || function->kind == FUNCTION_REDUCTION)
        return expand_operands(e, call, 0);

    const Operand *operand = check_operand(e, call->operands.at[0]);
    if (operand && function->kind == FUNCTION_HAS && !operand->optional)
        report_error(diagnostics, call->span, "'%s' is not optional", operand->name.text);
    Expr *copy = expand_operands(e, call, 1);
    check_coordinates(e, copy, true);
    return copy;
}

static bool is_available(const Expansion *e, const Function *function)
{
    return e->purpose == FOR_FORMULA ? function->in_formulas : function->in_shapes;
}

static bool is_callable(const Op *op)
{
    return op && op->formula && op->operands.count == 1 && op->attributes.count == 0 && !op->ne;
}

static Expr *expand_call(const Expansion *e, const Expr *call)
{
    const Function *function = find_function(call->name.text);
    if (function && is_available(e, function))
        return expand_function(e, call, function);

    const Op *callee = table_find_op(e->scope->table, call->name.text);
    if (e->purpose == FOR_FORMULA && is_callable(callee) && call->operands.count == 1) {
        Expansion inner = *e;
        inner.callee = callee;
        inner.argument = call->operands.at[0];
        inner.caller = e;
        return expand(&inner, callee->formula);
    }

    const char *names[FUNCTIONS + 1] = {0};
    for (size_t i = 0, count = 0; i < FUNCTIONS; i++)
        if (is_available(e, &functions[i]))
            names[count++] = functions[i].name;
    report_stranger(e->scope->diagnostics, call->name,
                    e->purpose == FOR_SHAPE
                        ? "a function of shapes"
                        : "a function, or an earlier op with one operand and no attributes",
                    names);
    return copy_of(e, call);
}

static Expr *expand(const Expansion *e, const Expr *expr)
{
    const bool shape = e->purpose == FOR_SHAPE;
    if (++*e->terms > MAX_TERMS)
        return copy_of(e, expr);
    switch (expr->kind) {
    case EXPR_NAME:
        return expand_name(e, expr);
    case EXPR_CALL:
        return expand_call(e, expr);
    case EXPR_INDEX:
        return shape ? expand_operands(e, expr, 0) : expand_size(e, expr);
    case EXPR_FIELD:
    case EXPR_LIST:
        if (!shape)
            break;
        return expr->kind == EXPR_FIELD ? expand_field(e, expr) : expand_operands(e, expr, 0);
    case EXPR_STRING:
    case EXPR_WILDCARD:
        break;
    default:
        return expand_operands(e, expr, 0);
    }
    report_error(e->scope->diagnostics, expr->span, "expected a number here");
    return copy_of(e, expr);
}

Expr *check_op_expression(const OpScope *scope, const Expr *expr, Purpose purpose)
{
    if (!expr)
        return NULL;
    size_t terms = 0;
    const Expansion e = {
        .scope = scope, .purpose = purpose, .terms = &terms, .visible = scope->definitions.count};
    Expr *checked = expand(&e, expr);
    if (terms <= MAX_TERMS)
        return checked;
    report_error(scope->diagnostics, expr->span, "written out, this is past the limit of %d terms",
                 MAX_TERMS);
    return NULL;
}
