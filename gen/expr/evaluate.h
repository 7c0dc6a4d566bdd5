/* Works out the value of a term. */
#ifndef GEN_EXPR_EVALUATE_H
#define GEN_EXPR_EVALUATE_H

#include "gen/expr/term.h"

/* A value; or a fault; or, all zeros, a value that is not known. */
typedef struct {
    bool known;
    bool is_real;
    int64_t integer;    /* also a truth, and the number of a type, an op or a tensor */
    double real;        /* of an integer too */
    int64_t list[RANK]; /* zero past its length */
    size_t length;
    const char *fault;
    const Term *culprit; /* of the fault */
} Datum;

Datum integer_datum(int64_t integer);
Datum real_datum(double real);

/* Gives the value of each term that is a fact about the world, and not a computation. */
typedef struct {
    Datum (*read)(const void *context, const Term *fact);
    const void *context;
} Facts;

/* `&&`, `||` and a choice skip the side that they do not need. A side that decides `&&` or `||`
 * does so even if the other is not known. It is a fault to overflow an integer, to shift out of
 * range, and to divide an integer or a float by zero. */
Datum evaluate_term(const Facts *facts, const Term *term);

#endif
