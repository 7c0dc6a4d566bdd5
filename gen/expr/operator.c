#include "gen/expr/operator.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { NUMBERS = TAKES_INTEGERS | TAKES_REALS, ANYTHING = NUMBERS | TAKES_TRUTHS };
enum { CALL = TIGHTEST_PRECEDENCE };

static const OperatorInfo operators[OPERATOR_COUNT] = {
    [OPERATOR_NEGATE] = {"-", 1, 11, NUMBERS, false},
    [OPERATOR_NOT] = {"!", 1, 11, TAKES_TRUTHS, true},
    [OPERATOR_MULTIPLY] = {"*", 2, 10, NUMBERS, false},
    [OPERATOR_DIVIDE] = {"/", 2, 10, NUMBERS, false},
    [OPERATOR_REMAINDER] = {"%", 2, 10, NUMBERS, false},
    [OPERATOR_ADD] = {"+", 2, 9, NUMBERS, false},
    [OPERATOR_SUBTRACT] = {"-", 2, 9, NUMBERS, false},
    [OPERATOR_SHIFT_LEFT] = {"<<", 2, 8, TAKES_INTEGERS, false},
    [OPERATOR_SHIFT_RIGHT] = {">>", 2, 8, TAKES_INTEGERS, false},
    [OPERATOR_LESS] = {"<", 2, 7, NUMBERS, true},
    [OPERATOR_AT_MOST] = {"<=", 2, 7, NUMBERS, true},
    [OPERATOR_GREATER] = {">", 2, 7, NUMBERS, true},
    [OPERATOR_AT_LEAST] = {">=", 2, 7, NUMBERS, true},
    [OPERATOR_EQUAL] = {"==", 2, 6, ANYTHING, true},
    [OPERATOR_UNEQUAL] = {"!=", 2, 6, ANYTHING, true},
    [OPERATOR_BIT_AND] = {"&", 2, 5, TAKES_INTEGERS, false},
    [OPERATOR_BIT_XOR] = {"^", 2, 4, TAKES_INTEGERS, false},
    [OPERATOR_BIT_OR] = {"|", 2, 3, TAKES_INTEGERS, false},
    [OPERATOR_AND] = {"&&", 2, 2, TAKES_TRUTHS, true},
    [OPERATOR_OR] = {"||", 2, 1, TAKES_TRUTHS, true},
    [OPERATOR_MIN] = {"min", 2, CALL, NUMBERS, false},
    [OPERATOR_MAX] = {"max", 2, CALL, NUMBERS, false},
    [OPERATOR_ABS] = {"abs", 1, CALL, TAKES_REALS, false},
    [OPERATOR_CEIL] = {"ceil", 1, CALL, TAKES_REALS, false},
    [OPERATOR_COS] = {"cos", 1, CALL, TAKES_REALS, false},
    [OPERATOR_ERF] = {"erf", 1, CALL, TAKES_REALS, false},
    [OPERATOR_EXP] = {"exp", 1, CALL, TAKES_REALS, false},
    [OPERATOR_EXP2] = {"exp2", 1, CALL, TAKES_REALS, false},
    [OPERATOR_EXPM1] = {"expm1", 1, CALL, TAKES_REALS, false},
    [OPERATOR_FLOOR] = {"floor", 1, CALL, TAKES_REALS, false},
    [OPERATOR_LOG] = {"log", 1, CALL, TAKES_REALS, false},
    [OPERATOR_LOG2] = {"log2", 1, CALL, TAKES_REALS, false},
    [OPERATOR_ROUND] = {"round", 1, CALL, TAKES_REALS, false},
    [OPERATOR_SIN] = {"sin", 1, CALL, TAKES_REALS, false},
    [OPERATOR_SQRT] = {"sqrt", 1, CALL, TAKES_REALS, false},
    [OPERATOR_TANH] = {"tanh", 1, CALL, TAKES_REALS, false},
    [OPERATOR_TRUNC] = {"trunc", 1, CALL, TAKES_REALS, false},
};

const OperatorInfo *operator_info(Operator op)
{
    return &operators[op];
}

Operator find_operator(const char *spelling, int arity)
{
    for (int op = 0; op < OPERATOR_COUNT; op++)
        if (operators[op].arity == arity && strcmp(operators[op].spelling, spelling) == 0)
            return (Operator)op;
    return OPERATOR_COUNT;
}

/* Two numbers of which none is less, equal or greater have a NaN among them. */
static bool compare(Operator op, bool less, bool equal, bool greater)
{
    switch (op) {
    case OPERATOR_LESS:
        return less;
    case OPERATOR_AT_MOST:
        return less || equal;
    case OPERATOR_GREATER:
        return greater;
    case OPERATOR_AT_LEAST:
        return greater || equal;
    default:
        return equal == (op == OPERATOR_EQUAL);
    }
}

/* Those that have a result for any operands. */
static int64_t apply_total(Operator op, int64_t a, int64_t b)
{
    switch (op) {
    case OPERATOR_NOT:
        return !a;
    case OPERATOR_AND:
    case OPERATOR_BIT_AND:
        return a & b;
    case OPERATOR_OR:
    case OPERATOR_BIT_OR:
        return a | b;
    case OPERATOR_BIT_XOR:
        return a ^ b;
    case OPERATOR_MIN:
        return a < b ? a : b;
    case OPERATOR_MAX:
        return a > b ? a : b;
    default:
        assert(operators[op].gives_truth);
        return compare(op, (a < b), a == b, (a > b));
    }
}

bool apply_to_integers(Operator op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case OPERATOR_NEGATE:
        return !__builtin_sub_overflow((int64_t)0, a, result);
    case OPERATOR_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OPERATOR_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OPERATOR_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        *result = op == OPERATOR_DIVIDE ? a / b : a % b;
        return true;
    case OPERATOR_SHIFT_LEFT:
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, result);
    case OPERATOR_SHIFT_RIGHT:
        if (b < 0 || b > 63)
            return false;
        *result = a < 0 ? ~(~a >> b) : a >> b;
        return true;
    default:
        *result = apply_total(op, a, b);
        return true;
    }
}

double apply_to_reals(Operator op, double a, double b)
{
    static double (*const functions[OPERATOR_COUNT])(double) = {
        [OPERATOR_ABS] = fabs,    [OPERATOR_CEIL] = ceil,   [OPERATOR_COS] = cos,
        [OPERATOR_ERF] = erf,     [OPERATOR_EXP] = exp,     [OPERATOR_EXP2] = exp2,
        [OPERATOR_EXPM1] = expm1, [OPERATOR_FLOOR] = floor, [OPERATOR_LOG] = log,
        [OPERATOR_LOG2] = log2,   [OPERATOR_ROUND] = round, [OPERATOR_SIN] = sin,
        [OPERATOR_SQRT] = sqrt,   [OPERATOR_TANH] = tanh,   [OPERATOR_TRUNC] = trunc};
    assert(operators[op].takes & TAKES_REALS);
    switch (op) {
    case OPERATOR_NEGATE:
        return -a;
    case OPERATOR_ADD:
        return a + b;
    case OPERATOR_SUBTRACT:
        return a - b;
    case OPERATOR_MULTIPLY:
        return a * b;
    case OPERATOR_DIVIDE:
        return a / b;
    case OPERATOR_REMAINDER:
        return a - trunc(a / b) * b;
    case OPERATOR_MIN:
        return fmin(a, b);
    case OPERATOR_MAX:
        return fmax(a, b);
    default:
        return functions[op] ? functions[op](a) : compare(op, (a < b), a == b, (a > b));
    }
}
