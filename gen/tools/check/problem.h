/* Claims as expressions over unknowns, which solver.c tries values for. */
#ifndef GEN_TOOLS_CHECK_PROBLEM_H
#define GEN_TOOLS_CHECK_PROBLEM_H

#include "gen/expr/evaluate.h"
#include "gen/tools/check/forms.h"

typedef struct {
    const Term *meaning; /* a fact, a call, or arithmetic on other unknowns */
    double least;
    Datum value; /* not known until the solver tries one */
} Unknown;

typedef struct {
    Arena *arena;
    const Form *ground; /* whose values the claims mean */
    /* Arithmetic is an unknown of its own, so no example proves that there is none. */
    bool is_loose;
    LIST(Unknown) unknowns; /* by the `index` of a TERM_UNKNOWN */
    TermList demands;       /* each must be true */
} Problem;

void problem_add(Problem *problem, const Claim *claim);

/* With the values that the unknowns have now. */
Datum problem_value(const Problem *problem, const Term *term);

#endif
