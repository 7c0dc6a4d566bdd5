/* What the parts of composition share. compose.h is its face. */
#ifndef GEN_KERNEL_COMPOSER_H
#define GEN_KERNEL_COMPOSER_H

#include "gen/kernel/node.h"

/* Which element of a value is meant: that at the current position, or where a map sends it. */
typedef struct {
    Domain domain;
    const Port *map;
} Context;

typedef struct Composed Composed;

/* A step, or with no `user` a store, needs a value when so. */
typedef struct {
    Composed *user;
    Truth when;
} Need;

struct Composed {
    const Value *value;
    Context context;
    Node *node;
    LIST(Need) needs;
    Truth needed;      /* by any store; needs.c works it out */
    const Value *rows; /* if it works along rows: whose, which are then the stage's */
};

/* A step that joins two operands, or that reduces groups of unequal size, takes two stages. */
typedef struct {
    const Value *step;
    int number; /* 0 or 1 */
} Part;
typedef LIST(Part) PartList;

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
    const Value **origins;   /* by value: the earliest one that always has its shape */
    bool *per_row;           /* by value: it has one element for each row that is reduced */
    const Value **idle_rows; /* by value: the `rows` of a step that is not always needed */
    LIST(Composed *) composed;
    Need need;                            /* for what is composed now */
    ConstValueList same_count, same_rows; /* the kernel takes each list to agree */
    const Port *part; /* takes the stage's positions to those of its results; or NULL */
    bool failed;

    const ComposedKernel *whole;
    Binding *temporaries; /* by slot: stand-ins, so that a stage treats them as any tensor */
} Composer;

/* ---- stores.c ---- */

/* Composes the stores of these outs as the stage c->ir. */
void compose_stage(Composer *c, const BindingList *outs, const PartList *parts);

/* ---- facts.c: what the rule says of its values ---- */

const Binding *find_input(const Composer *c, const Value *value);
int find_temporary(const Composer *c, const Binding *binding); /* its slot, or -1 */
const Value *step_operand(const Value *step, size_t operand);  /* NULL if it is left out */
bool *new_marks(const Composer *c);                            /* by value, all false */
bool op_yields_rows(const Op *op); /* one element for each row of operand 0 */

/* Whether the operand, where the formula names it, may have another shape than the result. */
bool operand_repeats(const Composer *c, const Value *step, const Op *op, size_t operand);
bool op_takes_halves(const Value *step, const Op *op);

/* Whether all the ops of a set read the same operands element by element. */
bool ops_read_alike(const Composer *c, const Value *step);

/* Fills in `origins` and `per_row`. */
void study_shapes(Composer *c);

/* Whether a step beneath any views and choices may have a type other than f32. */
bool may_be_narrow(const Composer *c, const Value *value);

/* Whether the stages that compute it each take a part. */
bool step_has_parts(const Value *value);

/* Whether it is a view that may show other than all of its operand's elements, in order. */
bool view_rearranges(const Value *value);

/* The side of a choice that is there only if it is taken, or -1. */
int find_telling_side(const Composer *c, const Value *either);

/* ---- arguments.c: what a call brings ---- */

/* A fact about a value, which is added to the command's scalars if they lack it. */
Node *scalar_node(Composer *c, TermKind kind, const Value *value, const char *attribute);
Node *presence_node(Composer *c, const Value *value); /* NULL for always */

const Array *add_array(Composer *c, Array wish);
const Array *bound_array(Composer *c, const Binding *binding);
const Array *shape_array(Composer *c, const Value *value);

/* These add a run of scalars, unless the command has it, and return the number of the first. */
size_t pass_scalars(Composer *c, const char *name, const Term *const *terms, size_t count);
size_t pass_shape(Composer *c, const Value *value);

/* `wish` has its kind, its array and what that kind needs filled in. */
const Port *open_port(Composer *c, Context context, Port wish);

/* ---- assume.c: what the matcher must ensure ---- */

const Term *fact_term(Composer *c, TermKind kind, Sort sort, const Value *value, int axis);
const Term *count_term(Composer *c, const Value *value, int axes); /* along the first so many */
const Term *multiple_term(Composer *c, const Term *whole, const Term *part);

void assume(Composer *c, const Term *term, const Value *value, const char *field, const char *text);
void assume_equal_counts(Composer *c, const Value *value, const Value *other);
void assume_same_count(Composer *c, const Value *value);
void assume_same_rows(Composer *c, const Value *value);
void assume_one_per_row(Composer *c, const Value *value, const Value *step);
void assume_float(Composer *c, const Value *value);

void assume_whole_blocks_apart(Composer *c, const Binding *binding);

/* For a store that may be quantized, once the stage has all of its rows. */
void assume_whole_blocks_stored(Composer *c, const Port *target);

/* Once the stage has all of its stores. */
void assume_whole_idle_rows(Composer *c);

void add_extent(Composer *c, Extent extent);

/* The kernel computes as many elements as `shape` has, whenever `step` is there. */
void note_extent(Composer *c, const Value *shape, const Value *step);

/* The kernel's rows are those of `shape`, whenever `step` is there. If the stage is sure to need
 * the step, and no map lies between them, it also has as many elements. */
void note_row_extent(Composer *c, const Value *shape, const Value *step, Context context);

/* ---- needs.c ---- */

Composed *find_composed(const Composer *c, const Value *value, Context context); /* or NULL */

/* Whether the stores so far need it whenever it is there. */
bool is_always_needed(const Composer *c, const Value *value, Context context);

/* Fills in `idle_rows` from a whole stage, and returns whether there are any. */
bool mark_idle_rows(const Composer *c);

/* ---- windows.c ---- */

/* The map from a view's positions to those of `*whole`, the value beneath it. */
const Port *open_view(Composer *c, const Value *view, Context context, const Value **whole);

/* The map from the last part's positions to those of the first one's step; NULL for no parts. */
const Port *open_parts(Composer *c, const PartList *parts);

/* The condition that a map and those outside it move each aligned run of so many positions as a
 * whole, to another such run. NULL if they never do. */
const Term *keeps_runs(Composer *c, const Port *map, const Term *length);

/* ---- bindings.c: refusals ---- */

/* Reports the first reason for which a kernel cannot be written, and returns a stand-in. */
Node *cannot_compose(Composer *c, const Value *step, const char *format, ...) PRINTF_LIKE(3, 4);

bool type_is_float(const TensorType *type);
void check_binding_types(Composer *c);
void check_index_types(Composer *c, const Binding *binding);
void check_sharing_is_safe(Composer *c);
void refuse_reuse(Composer *c, const Binding *out, const char *input);

/* ---- values.c and formula.c, which recur: a step has a formula, and that has operands ---- */

/* An element of a value, before it is rounded to its type. */
Node *compose_value(Composer *c, const Value *value, Context context);

/* The same after rounding, and found by `address`, which names no array yet. */
Node *fetch_value(Composer *c, const Value *value, Context context, Port address, const Axis *axis);

/* `axis` is the innermost of the kernel's own along which the element changes. */
Node *load_node(Composer *c, const Port *port, const Axis *axis);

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

/* Where an op that has a `row` stores. It names no array yet. */
Port row_address(const Application *application);

#endif
