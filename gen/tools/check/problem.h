/* Claims as expressions over unknowns, which solver.c tries values for. */
#ifndef GEN_TOOLS_CHECK_PROBLEM_H
#define GEN_TOOLS_CHECK_PROBLEM_H

#include "gen/tools/check/forms.h"

typedef struct Quantity Quantity;

/* A constant, an unknown, or an operator over operands. */
struct Quantity {
    const char *key;    /* the same text for the same quantity */
    const char *symbol; /* the operator, "?" for a choice, or NULL */
    Quantity *operands[3];
    Sort sort;
    bool is_unknown;
    double value; /* NAN if it is unknown and has yet to be tried */
    double least;
};
typedef LIST(Quantity *) QuantityList;

typedef struct {
    Arena *arena;
    const Form *ground; /* whose values the claims mean */
    bool
        is_loose; /* arithmetic is an unknown of its own, so no example proves that there is none */
    QuantityList unknowns;
    QuantityList demands; /* each must be true */
} Problem;

void problem_add(Problem *problem, const Claim *claim);

/* NAN if that depends on an unknown which has no value, or on a division by zero. */
double quantity_value(const Quantity *quantity);

#endif
