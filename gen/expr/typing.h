/* Turns the syntax of an expression into a term. The place where it stands says what its names,
 * fields and calls mean, and which conversions are made without being asked for. */
#ifndef GEN_EXPR_TYPING_H
#define GEN_EXPR_TYPING_H

#include "gen/expr/term.h"

enum { MAX_TERMS = 5000 };

/* Everywhere, an integer beside a real is converted to a real. Outside rules, truths and numbers
 * are also converted to each other. */
typedef enum {
    TYPING_RULE,
    TYPING_SHAPE,   /* and test. Reals are doubles, and a wrong sort gives a TERM_FAULT */
    TYPING_FORMULA, /* every integer is converted to a float, */
    TYPING_INDEX    /* but not in these parts of it: int(…), coordinates, and bit operands */
} Typing;

typedef struct Typer Typer;
struct Typer {
    Diagnostics *diagnostics;
    Typing typing;

    /* `like` may be NULL; it tells what a bare name is likely to be. */
    const Term *(*name)(const Typer *t, Name name, const Term *like);
    const Term *(*field)(const Typer *t, const Expr *field);
    const Term *(*call)(const Typer *t, const Expr *call);
    const void *context;

    size_t *terms; /* if not NULL, counts them; past MAX_TERMS all fail, with no report */
};

/* These, like a place's functions, return NULL after reporting a fault, and when given NULL. */
const Term *type_expr(const Typer *t, const Expr *expr, const Term *like);
const Term *type_as(const Typer *t, const Expr *expr, Sort sort);
const Term *coerce(const Typer *t, const Term *term, Sort sort);

/* An operator with one operand ignores `right`. */
const Term *type_operation(const Typer *t, Span span, Operator op, const Term *left,
                           const Term *right);

/* For a place that offers int(…) and the operators that are written as calls. */
bool is_function(const char *name);
const Term *type_function(const Typer *t, const Expr *call);

/* Returns false after reporting too few or too many. */
bool check_argument_count(const Typer *t, const Expr *call, size_t fewest, size_t most);

/* Returns -1 after a fault. */
int check_axis(Diagnostics *diagnostics, const Expr *expr);

/* `true`, `false` and `inf`; or NULL, with no report. */
const Term *find_literal(const Typer *t, Name name);

Sort real_sort(const Typer *t);

#endif
