/* Works out the expressions of a test, and the op table's shapes for it. */
#ifndef GEN_TESTS_EVALUATE_H
#define GEN_TESTS_EVALUATE_H

#include "gen/tests/graph.h"

typedef enum {
    DATUM_FAULT, /* reported already */
    DATUM_INT,   /* also a truth value or an enum constant */
    DATUM_REAL,
    DATUM_TYPE,
    DATUM_LIST,
    DATUM_TENSOR
} DatumKind;

typedef struct {
    DatumKind kind;
    int64_t integer;
    double real; /* of either kind of number */
    const TensorType *type;
    int64_t list[TEST_RANK];
    size_t length;
    const TestTensor *tensor; /* NULL for an absent operand */
    int32_t id;
} Datum;

typedef struct {
    const char *name;
    Datum value;
} Symbol;

typedef struct {
    Diagnostics *diagnostics;
    const OpTable *table;
    LIST(Symbol) symbols;
    Span step; /* for the table's expressions: the test's step, which is at fault if they fail */
} Scope;

Datum integer_datum(int64_t integer);
Datum real_datum(double real);

/* Returns NULL for a stranger. */
const Symbol *find_symbol(const Scope *scope, const char *name);

/* Reports a name that the scope lacks. */
Datum evaluate_name(const Scope *scope, Name name);

/* Returns a datum of that kind, or a fault. A whole number serves as a real one. */
Datum evaluate(const Scope *scope, const Expr *expr, DatumKind kind);

/* The same for a list whose elements stand apart. */
Datum evaluate_list(const Scope *scope, const ExprList *elements, Span span);

#endif
