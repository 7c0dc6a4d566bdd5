/* What the parts of the lowering share while they build one function. */
#ifndef GEN_MATCH_LOWER_FRAME_H
#define GEN_MATCH_LOWER_FRAME_H

#include "gen/match/lower/lower.h"

/* How the function spells one of the rule's values. */
typedef struct {
    const char *name;       /* of its variable and its slot */
    const char *links_name; /* of a chain's other slot */
    const Code *id;         /* of a list: the element in hand, inside open_each() */
    const Code *array;      /* a list's elements, or a chain's links */
    const Code *length;
} Spelled;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const OpTable *table;
    const char *prefix;
    bool traced, silent;
    const Rule *rule;
    LoweredRule *lowered;
    IrFunction *f;
    const Code *handle; /* the first parameter: `match` or `group` */
    const Code *t;
    const Code *eval;
    const Code *sized; /* in `match` */
    Spelled *values;
    const Code *
        *blocks;   /* in `match`: whether each optional block is there, once its loop is open */
    bool *checked; /* in `match`: by condition */
} Frame;

#define CODE(frame, ...) ir_code((frame)->f, __VA_ARGS__)

/* Starts a function whose first parameter is `TYPE *handle`, and names the rule's values. */
Frame open_frame(Lowering *lowering, LoweredRule *lowered, IrFunction *function, const char *type,
                 const char *handle);

/* A name that nothing else in the function has. */
const char *fresh_name(Frame *frame, const char *format, ...) PRINTF_LIKE(2, 3);

int add_site(Frame *frame, Site site);

const Code *id_of(const Frame *frame, const Value *value);

/* `x != SOLDER_NONE`, or NULL if the value is always there. */
const Code *if_there(Frame *frame, const Value *value);

/* `a && b`, where NULL means true. */
const Code *both(Frame *frame, const Code *a, const Code *b);

/* Opens a loop over a list's elements or a chain's links, and returns the one in hand. */
const Code *open_each(Frame *frame, const Value *value);

const Code *op_code(Frame *frame, const Op *op);
const Code *type_code(Frame *frame, const TensorType *type);

/* Chooses by a node's op among `arms`, one for each of the value's ops. */
const Code *by_op(Frame *frame, const Value *value, const Code *id, const Code *const *arms);

/* The form as it stands: what the search has yet to locate is SOLDER_NONE. */
const Code *define_form(Frame *frame);

/* Leaves `match` at a site if `failed`: for the next turn of the innermost loop, or for good. */
Instruction *miss_if(Frame *frame, const Code *failed, const Code *tensor, Site site);

/* ---- Expressions ---- */

const Code *attribute_code(Frame *frame, const Code *id, const Attribute *attribute);
const Code *default_code(Frame *frame, const Attribute *attribute);
const Code *releases_code(Frame *frame, Releases releases); /* NULL if it is every release */

/* Whether a condition comes out as `verdict`. It can stand beside && without more parentheses. */
const Code *condition_code(Frame *frame, const Term *term, bool verdict);
const Code *variant_condition(Frame *frame, const Variant *variant);

/* It reads frame->eval if it can fail, and leaves the fault there. */
const Code *scalar_code(Frame *frame, const Term *term);

/* ---- The two functions ---- */

/* Finds every value from the anchor, and leaves the loops open. Returns false after a fault. */
bool lower_search(Frame *frame, const Code *anchor);

/* `sized`, if the term may change from one batch to the next; else NULL. */
const Code *if_sized(const Frame *frame, const Term *term);

/* Checks the conditions that are left: all, or those whose values have been found. */
void lower_conditions(Frame *frame, bool all);

bool lower_match(Frame *frame);
void lower_plan(Frame *frame);

/* A binding of a value, and the tensor that it binds, which is SOLDER_NONE if an `out?` is dropped.
 */
typedef struct {
    const Binding *binding;
    const Code *id;
} Bound;
typedef LIST(Bound) BoundList;

/* Returns the check, which has no comment yet. */
Instruction *refuse_if(Frame *frame, const Code *failed, const Code *tensor, Site site);
void lower_domain(Frame *frame, const Variant *variant, const BoundList *bound);

#endif
