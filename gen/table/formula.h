/* What the names in an op table's expressions mean: formulas, and the shapes that tests use. */
#ifndef GEN_TABLE_FORMULA_H
#define GEN_TABLE_FORMULA_H

#include "gen/expr/typing.h"
#include "gen/table/table.h"

/* The op under check, whose operands and attributes are complete. */
typedef struct {
    Diagnostics *diagnostics;
    const OpTable *table; /* with the ops above this one */
    const Op *op;
    SettingList definitions; /* each may use those before it */
    bool *used;              /* by definition */
    bool has_result;         /* `result` names the op's own tensor */
} OpScope;

/* Both return NULL for NULL, and after reporting a fault. */
const Term *check_shape(const OpScope *scope, const Expr *expr, Sort sort);
const Term *check_formula(const OpScope *scope, const Expr *expr);

/* Warns of a shape that no test can use, and of a definition that has two values. */
void warn_of_expressions(Diagnostics *diagnostics, const Op *op);

/* ---- Shared with rules and tests ---- */

/* The constant for a type or an op; NULL for a stranger, and for any other sort. */
const Term *find_table_entry(Arena *arena, const OpTable *table, Sort sort, Name name);

/* A type, an enum constant or a literal, as shapes and tests read them; NULL for a stranger. */
const Term *find_shape_constant(const Typer *t, const OpTable *table, Name name);

/* For a place that says which tensor an expression stands for, or returns -1 after a fault. */
typedef int (*FindTensor)(const Typer *t, const Expr *expr);
const Term *check_shape_field(const Typer *t, const Expr *field, FindTensor find);
const Term *check_shape_call(const Typer *t, const Expr *call, FindTensor find);

#endif
