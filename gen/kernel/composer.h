/* What the parts of composition share. compose.h is its face. */
#ifndef GEN_KERNEL_COMPOSER_H
#define GEN_KERNEL_COMPOSER_H

#include "gen/kernel/node.h"

/* Which element of a value is meant: that at the current position, or where a map sends it. */
typedef struct {
    Domain domain;
    const Port *map;
} Context;

typedef struct {
    const Value *value;
    Context context;
    Node *node;
} Composed;

typedef LIST(const Value *) ConstValueList;
typedef LIST(const Binding *) BindingList;

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const OpTable *table;
    const Rule *rule;
    Command *command;
    KernelIr *ir;
    Builder builder;
    const Value **origins; /* by value: the earliest one that always has its shape */
    bool *per_row;         /* by value: it has one element for each row that is reduced */
    LIST(Composed) composed;
    ConstValueList same_count, same_rows; /* the kernel takes each list to agree */
    bool failed;

    const ComposedKernel *whole;
    Binding *temporaries; /* by slot: stand-ins, so that a stage treats them as any tensor */
} Composer;

/* ---- stores.c ---- */

/* Composes the stores of these outs as the stage c->ir. */
void compose_stage(Composer *c, const BindingList *outs);

/* Reports the first reason for which a kernel cannot be written, and returns a stand-in. */
Node *cannot_compose(Composer *c, const Value *step, const char *format, ...) PRINTF_LIKE(3, 4);

/* The kernel computes as many elements as `shape` has, whenever `step` is there. */
void note_extent(Composer *c, const Value *shape, const Value *step, bool gives_rows);

/* ---- facts.c: what the rule says of its values ---- */

const Binding *find_input(const Composer *c, const Value *value);
int find_temporary(const Composer *c, const Binding *binding); /* its slot, or -1 */
const Value *step_operand(const Value *step, size_t operand);  /* NULL if it is left out */
bool op_yields_rows(const Op *op); /* one element for each row of operand 0 */

/* Whether the operand, where the formula names it, may have another shape than the result. */
bool operand_repeats(const Composer *c, const Value *step, const Op *op, size_t operand);
bool op_takes_halves(const Value *step, const Op *op);

/* Fills in `origins` and `per_row`. */
void study_shapes(Composer *c);

/* Whether a step beneath any views and choices may have a type other than f32. */
bool may_be_narrow(const Composer *c, const Value *value);

/* ---- arguments.c: what a call brings ---- */

/* A fact about a value, which is added to the command's scalars if they lack it. */
Node *scalar_node(Composer *c, TermKind kind, const Value *value, const char *attribute);
Node *presence_node(Composer *c, const Value *value); /* NULL for always */

const Array *bound_array(Composer *c, const Binding *binding);
const Array *shape_array(Composer *c, const Value *value);

/* Adds RANK scalars, unless the command has them, and returns the number of the first. */
size_t pass_shape(Composer *c, const Value *value);

/* `wish` has its kind, its array and what that kind needs filled in. */
const Port *open_port(Composer *c, Context context, Port wish);

/* ---- assume.c: what the matcher must ensure ---- */

const Term *fact_term(Composer *c, TermKind kind, Sort sort, const Value *value, int axis);

void assume_same_count(Composer *c, const Value *value);
void assume_same_rows(Composer *c, const Value *value);
void assume_one_per_row(Composer *c, const Value *value, const Value *step);
void assume_float(Composer *c, const Value *value);

/* ---- bindings.c ---- */

bool type_is_float(const TensorType *type);
void check_binding_types(Composer *c);
void check_index_types(Composer *c, const Binding *binding);
void check_sharing_is_safe(Composer *c);
void refuse_reuse(Composer *c, const Binding *out, const char *input);

/* ---- values.c ---- */

/* An element of a value, before it is rounded to its type. */
Node *compose_value(Composer *c, const Value *value, Context context);

/* The same after rounding, and found by `address`, which names no array yet. */
Node *fetch_value(Composer *c, const Value *value, Context context, Port address, const Axis *axis);

/* `axis` is the innermost of the kernel's own along which the element changes. */
Node *load_node(Composer *c, const Port *port, const Axis *axis);

bool was_composed(const Composer *c, const Value *value, Context context);

/* ---- formula.c ---- */

/* One op of a step, at work. */
typedef struct {
    Composer *c;
    const Value *step;
    const Op *op;
    Context context;
    Node *given[2]; /* in a chain: its two operands */
} Application;

Node *apply_formula(const Application *application);
Node *fetch_operand(const Application *application, size_t operand);

/* The port through which an op that has a `row` stores. */
const Port *open_row_target(const Application *application, const Array *target);

#endif
