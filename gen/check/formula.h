/* The expressions of an op table: formulas, and the shapes that tests use.
 *
 * In a checked formula, definitions and calls of other ops are written out. What is left is
 * numbers, `inf`, operators, choices, and:
 *
 *   an operand's name    its element at the result's coordinates, each modulo the operand's size
 *   an attribute's name  its value
 *   i0, i1, i2, i3       the result's coordinates
 *   x.ne[K]              an operand's size along a constant axis
 *   a call               of a Function
 *
 * All arithmetic is real. Of a choice, only the chosen side may be evaluated. */
#ifndef GEN_CHECK_FORMULA_H
#define GEN_CHECK_FORMULA_H

#include "gen/check/table.h"

typedef enum {
    FUNCTION_SCALAR,    /* as its namesake in <math.h>; abs, min and max are fabs, fmin and fmax */
    FUNCTION_REDUCTION, /* sum, mean, row_max: over i0, along a row of operand 0 */
    FUNCTION_HAS,       /* has(x): whether an optional operand is there */
    FUNCTION_AT,        /* at(x, a, b, c, d): an element elsewhere; coordinates left out are 0 */
    FUNCTION_COUNT      /* count(x): the number of elements, in shapes only */
} FunctionKind;

typedef struct {
    const char *name;
    FunctionKind kind;
    unsigned fewest, most; /* arguments */
    bool in_formulas, in_shapes;
} Function;

/* Returns NULL for a stranger. */
const Function *find_function(const char *name);

typedef enum { FOR_FORMULA, FOR_SHAPE } Purpose;

/* The op under check, whose operands and attributes are complete. */
typedef struct {
    Diagnostics *diagnostics;
    const OpTable *table; /* with the ops above this one */
    const Op *op;
    SettingList definitions; /* each may use those before it */
    bool *used;              /* by definition */
} OpScope;

/* Returns a checked copy, or NULL for NULL. Its faults are reported. */
Expr *check_op_expression(const OpScope *scope, const Expr *expr, Purpose purpose);

#endif
