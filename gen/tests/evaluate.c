#include "gen/tests/evaluate.h"

#include "gen/check/settings.h"
#include "gen/tests/extent.h"

#include <math.h>
#include <string.h>

static Datum evaluate_any(const Scope *scope, const Expr *expr);

static Datum fail(const Scope *scope, Span span, const char *cause)
{
    if (scope->step.source) {
        report_error(scope->diagnostics, scope->step, "cannot shape this step: %s", cause);
        report_note(scope->diagnostics, span, "in this part of the op table");
    } else
        report_error(scope->diagnostics, span, "%s", cause);
    return (Datum){0};
}

Datum integer_datum(int64_t integer)
{
    return (Datum){.kind = DATUM_INT, .integer = integer, .real = (double)integer};
}

Datum real_datum(double real)
{
    return (Datum){.kind = DATUM_REAL, .real = real};
}

static Datum list_datum(const int64_t *values)
{
    Datum list = {.kind = DATUM_LIST, .length = TEST_RANK};
    memcpy(list.list, values, sizeof list.list);
    return list;
}

static bool is_number(Datum datum)
{
    return datum.kind == DATUM_INT || datum.kind == DATUM_REAL;
}

const Symbol *find_symbol(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->symbols.count; i++)
        if (!strcmp(scope->symbols.at[i].name, name))
            return &scope->symbols.at[i];
    return NULL;
}

static Datum report_unknown(const Scope *scope, Name name)
{
    const OpTable *table = scope->table;
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < scope->symbols.count; i++)
        spelling_consider(&spelling, scope->symbols.at[i].name);
    for (size_t i = 0; i < table->types.count; i++)
        spelling_consider(&spelling, table->types.at[i].name.text);
    for (size_t i = 0; i < table->enums.count; i++)
        for (size_t j = 0; j < table->enums.at[i]->constants.count; j++)
            spelling_consider(&spelling, table->enums.at[i]->constants.at[j].name.text);
    report_error(scope->diagnostics, name.span, "'%s' is not defined above", name.text);
    if (spelling.best)
        report_spelling(scope->diagnostics, &spelling);
    else
        report_note(scope->diagnostics, NOWHERE,
                    "a test declares its leaves: %s = input f32[64, 4]", name.text);
    return (Datum){0};
}

Datum evaluate_name(const Scope *scope, Name name)
{
    const Symbol *symbol = find_symbol(scope, name.text);
    if (symbol)
        return symbol->value;
    const TensorType *type = table_find_type(scope->table, name.text);
    if (type)
        return (Datum){.kind = DATUM_TYPE, .type = type};
    for (size_t i = 0; i < scope->table->enums.count; i++) {
        const EnumConstant *constant = enum_find_constant(scope->table->enums.at[i], name.text);
        if (constant)
            return integer_datum(constant->value);
    }
    if (!strcmp(name.text, "true") || !strcmp(name.text, "false"))
        return integer_datum(*name.text == 't');
    return strcmp(name.text, "inf") ? report_unknown(scope, name) : real_datum(INFINITY);
}

Datum evaluate_list(const Scope *scope, const ExprList *elements, Span span)
{
    if (elements->count == 0 || elements->count > TEST_RANK)
        return fail(scope, span, "a tensor has from 1 to 4 axes");
    Datum list = {.kind = DATUM_LIST, .length = elements->count};
    for (size_t i = 0; i < elements->count; i++) {
        const Datum element = evaluate(scope, elements->at[i], DATUM_INT);
        if (!element.kind)
            return element;
        list.list[i] = element.integer;
    }
    return list;
}

static const TestTensor *evaluate_tensor(const Scope *scope, const Expr *expr)
{
    const Datum datum = evaluate(scope, expr, DATUM_TENSOR);
    if (datum.kind && !datum.tensor)
        fail(scope, expr->span, "this operand is absent");
    return datum.tensor;
}

static Datum evaluate_field(const Scope *scope, const Expr *expr)
{
    static const char *const fields[] = {"ne", "nb", "type", "bytes", NULL};
    const TestTensor *tensor = evaluate_tensor(scope, expr->operands.at[0]);
    const char *field = expr->name.text;
    if (!is_one_of(field, fields))
        report_stranger(scope->diagnostics, expr->name, "a field that a test can read", fields);
    if (!tensor || !is_one_of(field, fields))
        return (Datum){0};
    if (!strcmp(field, "type"))
        return (Datum){.kind = DATUM_TYPE, .type = tensor->type};
    if (!strcmp(field, "bytes"))
        return integer_datum(byte_span(tensor));
    return list_datum(strcmp(field, "ne") ? tensor->nb : tensor->ne);
}

static Datum evaluate_index(const Scope *scope, const Expr *expr)
{
    const Datum list = evaluate(scope, expr->operands.at[0], DATUM_LIST);
    const Datum index = evaluate(scope, expr->operands.at[1], DATUM_INT);
    if (!list.kind || !index.kind)
        return (Datum){0};
    if (index.integer < 0 || (size_t)index.integer >= list.length)
        return fail(scope, expr->span, "there is no such axis");
    return integer_datum(list.list[index.integer]);
}

static Datum evaluate_ceiling(const Scope *scope, const Expr *argument)
{
    const Datum number = evaluate(scope, argument, DATUM_REAL);
    if (!number.kind)
        return number;
    if (!(number.real >= 0 && number.real <= (double)MAX_TEST_BYTES))
        return fail(scope, argument->span, "this is not a possible size");
    const int64_t whole = (int64_t)number.real;
    return integer_datum(whole + ((double)whole < number.real));
}

static Datum evaluate_call(const Scope *scope, const Expr *call)
{
    static const char *const functions[] = {"count", "has", "ceil", NULL};
    const char *name = call->name.text;
    if (!is_one_of(name, functions)) {
        report_stranger(scope->diagnostics, call->name, "a function that a test can call",
                        functions);
        return (Datum){0};
    }
    if (call->operands.count != 1)
        return fail(scope, call->span, "this function takes one argument");
    if (!strcmp(name, "ceil"))
        return evaluate_ceiling(scope, call->operands.at[0]);
    if (!strcmp(name, "has")) {
        const Datum operand = evaluate(scope, call->operands.at[0], DATUM_TENSOR);
        return operand.kind ? integer_datum(operand.tensor != NULL) : operand;
    }
    const TestTensor *tensor = evaluate_tensor(scope, call->operands.at[0]);
    return tensor ? integer_datum(element_count(tensor)) : (Datum){0};
}

static Datum integer_arithmetic(const Scope *scope, const Expr *expr, int64_t a, int64_t b)
{
    const char sign = *expr->name.text;
    int64_t result = 0;
    if ((sign == '/' || sign == '%') && b == 0)
        return fail(scope, expr->span, "division by zero");
    if (sign == '+'   ? __builtin_add_overflow(a, b, &result)
        : sign == '-' ? __builtin_sub_overflow(a, b, &result)
        : sign == '*' ? __builtin_mul_overflow(a, b, &result)
                      : a == INT64_MIN)
        return fail(scope, expr->span, "the result does not fit 64 bits");
    return integer_datum(sign == '/' ? a / b : sign == '%' ? a % b : result);
}

static Datum arithmetic(const Scope *scope, const Expr *expr, Datum a, Datum b)
{
    if (a.kind == DATUM_INT && b.kind == DATUM_INT)
        return integer_arithmetic(scope, expr, a.integer, b.integer);
    switch (*expr->name.text) {
    case '+':
        return real_datum(a.real + b.real);
    case '-':
        return real_datum(a.real - b.real);
    case '*':
        return real_datum(a.real * b.real);
    case '/':
        return real_datum(a.real / b.real);
    default:
        return fail(scope, expr->span, "'%' takes whole numbers");
    }
}

static Datum evaluate_unary(const Scope *scope, const Expr *expr)
{
    const bool minus = *expr->name.text == '-';
    const Datum operand = evaluate(scope, expr->operands.at[0], minus ? DATUM_REAL : DATUM_INT);
    if (!operand.kind)
        return operand;
    return minus ? arithmetic(scope, expr, integer_datum(0), operand)
                 : integer_datum(!operand.integer);
}

static Datum evaluate_logic(const Scope *scope, const Expr *expr)
{
    const Datum left = evaluate(scope, expr->operands.at[0], DATUM_INT);
    const bool settled = (left.integer != 0) == (*expr->name.text == '|');
    const Datum last =
        !left.kind || settled ? left : evaluate(scope, expr->operands.at[1], DATUM_INT);
    return last.kind ? integer_datum(last.integer != 0) : last;
}

static Datum evaluate_binary(const Scope *scope, const Expr *expr)
{
    const char *sign = expr->name.text;
    if (*sign == '&' || *sign == '|')
        return evaluate_logic(scope, expr);
    const Datum a = evaluate_any(scope, expr->operands.at[0]);
    const Datum b = evaluate_any(scope, expr->operands.at[1]);
    if (!a.kind || !b.kind)
        return (Datum){0};

    const bool numbers = is_number(a) && is_number(b);
    const bool equal = a.real == b.real && a.type == b.type && a.tensor == b.tensor &&
                       !memcmp(a.list, b.list, sizeof a.list);
    if ((*sign == '=' || *sign == '!') && (numbers || a.kind == b.kind))
        return integer_datum(equal == (*sign == '='));
    if (!numbers)
        return fail(scope, expr->span, "this operator needs a number on each side");
    if (*sign == '<' || *sign == '>')
        return integer_datum(equal ? sign[1] == '=' : (a.real < b.real) == (*sign == '<'));
    return arithmetic(scope, expr, a, b);
}

static Datum evaluate_choice(const Scope *scope, const Expr *expr)
{
    const Datum test = evaluate(scope, expr->operands.at[0], DATUM_INT);
    return test.kind ? evaluate_any(scope, expr->operands.at[test.integer ? 1 : 2]) : test;
}

static Datum evaluate_any(const Scope *scope, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INT:
        return integer_datum(expr->integer);
    case EXPR_FLOAT:
        return real_datum(expr->real);
    case EXPR_NAME:
        return evaluate_name(scope, expr->name);
    case EXPR_LIST:
        return evaluate_list(scope, &expr->operands, expr->span);
    case EXPR_FIELD:
        return evaluate_field(scope, expr);
    case EXPR_INDEX:
        return evaluate_index(scope, expr);
    case EXPR_CALL:
        return evaluate_call(scope, expr);
    case EXPR_UNARY:
        return evaluate_unary(scope, expr);
    case EXPR_BINARY:
        return evaluate_binary(scope, expr);
    case EXPR_CHOICE:
        return evaluate_choice(scope, expr);
    default:
        return fail(scope, expr->span, "a test needs a definite value here");
    }
}

Datum evaluate(const Scope *scope, const Expr *expr, DatumKind kind)
{
    static const char *const expected[] = {
        [DATUM_INT] = "expected a whole number",
        [DATUM_REAL] = "expected a number",
        [DATUM_TYPE] = "expected a type, such as f32",
        [DATUM_LIST] = "expected a list, such as [64, 4]",
        [DATUM_TENSOR] = "expected a tensor",
    };
    const Datum datum = evaluate_any(scope, expr);
    if (!datum.kind || datum.kind == kind || (kind == DATUM_REAL && is_number(datum)))
        return datum;
    return fail(scope, expr->span, expected[kind]);
}
