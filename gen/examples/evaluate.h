/* What the names in a test mean, and the facts that its graph gives to expressions. */
#ifndef GEN_EXAMPLES_EVALUATE_H
#define GEN_EXAMPLES_EVALUATE_H

#include "gen/examples/graph.h"
#include "gen/expr/evaluate.h"

typedef struct {
    const char *name;
    int32_t id; /* negative after a fault */
} Symbol;

typedef struct {
    Diagnostics *diagnostics;
    const OpTable *table;
    const TestGraph *graph; /* may be NULL if there are no symbols */
    LIST(Symbol) symbols;
} Scope;

/* Returns NULL for a stranger. */
const Symbol *find_symbol(const Scope *scope, const char *name);

/* A tensor or a constant, or NULL after a fault. */
const Term *look_up(const Scope *scope, Name name);

/* NULL if it is absent, or is the node itself. */
const TestTensor *test_operand(const TestGraph *graph, const TestTensor *node, size_t index);

/* These return a datum that is not known after a fault, which has been reported. */
Datum evaluate(const Scope *scope, const Expr *expr, Sort sort);
Datum evaluate_list(const Scope *scope, const ExprList *elements, Span span);

/* A term of the op table, for a node that has its operands and the attributes which it reads. */
Datum evaluate_for_step(const Scope *scope, const TestTensor *node, const Term *term);

#endif
