/* The operators of every expression: conditions, shapes, formulas and the code of kernels. What
 * each one means is stated here once, so no two stages can disagree. */
#ifndef GEN_EXPR_OPERATOR_H
#define GEN_EXPR_OPERATOR_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OPERATOR_NEGATE,
    OPERATOR_NOT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_BIT_AND,
    OPERATOR_BIT_XOR,
    OPERATOR_BIT_OR,
    OPERATOR_AND,
    OPERATOR_OR,

    /* As their namesakes in <math.h>. Of a NaN and a number, min and max give the number. */
    OPERATOR_MIN,
    OPERATOR_MAX,
    OPERATOR_ABS,
    OPERATOR_CEIL,
    OPERATOR_COS,
    OPERATOR_ERF,
    OPERATOR_EXP,
    OPERATOR_EXP2,
    OPERATOR_EXPM1,
    OPERATOR_FLOOR,
    OPERATOR_LOG,
    OPERATOR_LOG2,
    OPERATOR_ROUND,
    OPERATOR_SIN,
    OPERATOR_SQRT,
    OPERATOR_TANH,
    OPERATOR_TRUNC,
    OPERATOR_COUNT
} Operator;

enum { TAKES_TRUTHS = 1, TAKES_INTEGERS = 2, TAKES_REALS = 4 };

/* Of a function call, and of all else that never needs parentheses. */
enum { TIGHTEST_PRECEDENCE = 12 };

typedef struct {
    const char *spelling; /* "<=", "exp" */
    int arity;
    int precedence; /* C's, from 1 for || on */
    unsigned takes; /* both operands are of the same one of these */
    bool gives_truth;
} OperatorInfo;

const OperatorInfo *operator_info(Operator op);

static inline bool operator_is_function(Operator op)
{
    return operator_info(op)->precedence == TIGHTEST_PRECEDENCE;
}

/* Returns OPERATOR_COUNT if no operator is spelt so and has that many operands. */
Operator find_operator(const char *spelling, int arity);

/* For an operator that takes integers or truths, which are 0 and 1. Division truncates. Returns
 * false where there is no result: division by zero, overflow, or a shift that is out of range. */
bool apply_to_integers(Operator op, int64_t a, int64_t b, int64_t *result);

/* For an operator that takes reals. Round the result to a float where floats are meant. */
double apply_to_reals(Operator op, double a, double b);

#endif
