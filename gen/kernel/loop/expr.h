/* Makes the expressions of the loop IR. Constants fold as they meet, which is all that it takes to
 * specialize a kernel. A narrower operand is widened to the other's type. */
#ifndef GEN_KERNEL_LOOP_EXPR_H
#define GEN_KERNEL_LOOP_EXPR_H

#include "gen/kernel/loop/ir.h"

LoopExpr loop_integer(LoopFunction *f, LoopScalar scalar, int64_t integer);
LoopExpr loop_named_integer(LoopFunction *f, int32_t integer, const char *name);
LoopExpr loop_real(LoopFunction *f, float real);
LoopExpr loop_truth(LoopFunction *f, bool truth);
LoopExpr loop_format(LoopFunction *f, solder_format format);
LoopExpr loop_builtin(LoopFunction *f, LoopBuiltin builtin);

const char *format_constant(solder_format format); /* "SOLDER_F32" */

static inline bool loop_is_constant(LoopExpr e)
{
    return e->kind == LOOP_CONSTANT;
}

/* Whether it is this constant integer or truth. */
bool loop_is(LoopExpr e, int64_t integer);

/* `index` is ignored for a variable that is no array. */
LoopExpr loop_element(LoopExpr variable, LoopExpr index);

/* Adds the next member to the function's arguments, unless it is a record whose value is known. */
const LoopArgument *loop_declare(LoopFunction *f, LoopArgument wish);

/* `element` is ignored for an argument that is no array; `field` and `index` may be NULL. */
LoopExpr loop_argument(LoopFunction *f, const LoopArgument *argument, LoopExpr element,
                       const LoopField *field, LoopExpr index);

/* Where in its argument such an expression lies, given the values of its indices. */
size_t loop_argument_offset(LoopExpr argument, int64_t element, int64_t index);

/* `b` is NULL for an operator with one operand. */
LoopExpr loop_apply(Operator op, LoopExpr a, LoopExpr b);
LoopExpr loop_select(LoopExpr test, LoopExpr yes, LoopExpr no);
LoopExpr loop_convert(LoopExpr e, LoopType type);
LoopExpr loop_round(LoopExpr e, solder_format format);
LoopExpr loop_intrinsic(LoopIntrinsic intrinsic, LoopExpr a, LoopExpr b, LoopExpr c, LoopExpr d);
LoopExpr loop_lane(LoopExpr vector, int lane);
LoopExpr loop_first_lanes(LoopExpr count);
LoopExpr loop_across_lanes(Operator op, LoopExpr e);

/* Floats of any format arrive as f32, and integers as I32 or I64. `count` may be NULL. */
LoopExpr loop_load(solder_format format, bool is_vector, LoopExpr buffer, LoopExpr offset,
                   LoopExpr count);

/* The argument, or BUILTIN_SHARED, that a buffer points into. A target with no pointers needs it.
 */
LoopExpr loop_buffer_root(LoopExpr buffer);

/* ---- Shorthands ---- */

/* A constant of another expression's scalar type. */
LoopExpr like(LoopExpr model, int64_t integer);

static inline LoopExpr negation(LoopExpr test)
{
    return loop_apply(OPERATOR_NOT, test, NULL);
}

#define LOOP_SHORTHAND(name, op)                        \
    static inline LoopExpr name(LoopExpr a, LoopExpr b) \
    {                                                   \
        return loop_apply(op, a, b);                    \
    }

LOOP_SHORTHAND(plus, OPERATOR_ADD)
LOOP_SHORTHAND(minus, OPERATOR_SUBTRACT)
LOOP_SHORTHAND(times, OPERATOR_MULTIPLY)
LOOP_SHORTHAND(over, OPERATOR_DIVIDE)
LOOP_SHORTHAND(modulo, OPERATOR_REMAINDER)
LOOP_SHORTHAND(below, OPERATOR_LESS)
LOOP_SHORTHAND(equal, OPERATOR_EQUAL)
LOOP_SHORTHAND(unequal, OPERATOR_UNEQUAL)
LOOP_SHORTHAND(both, OPERATOR_AND)
LOOP_SHORTHAND(least, OPERATOR_MIN)
LOOP_SHORTHAND(greatest, OPERATOR_MAX)
LOOP_SHORTHAND(masked, OPERATOR_BIT_AND)
LOOP_SHORTHAND(joined, OPERATOR_BIT_OR)
LOOP_SHORTHAND(shifted_up, OPERATOR_SHIFT_LEFT)
LOOP_SHORTHAND(shifted_down, OPERATOR_SHIFT_RIGHT)

#endif
