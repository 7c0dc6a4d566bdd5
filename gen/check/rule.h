/* Checked rules: names resolved, patterns written out, expressions typed. */
#ifndef GEN_CHECK_RULE_H
#define GEN_CHECK_RULE_H

#include "gen/check/load.h"
#include "gen/check/logic.h"
#include "gen/expr/term.h"

enum { MAX_RULES = 5000, MAX_STEPS = 128, MAX_CHAIN = 32, MAX_PRIORITY = 1000000 };
enum { ALL_AXES = (1 << RANK) - 1 };

/* ---- The pattern: a graph of values ---- */

typedef struct Value Value;
typedef LIST(Value *) ValueList;
typedef LIST(const Op *) OpList;

/* An `optional` block. The rule's own body is the NULL region. */
typedef struct Region {
    const struct Region *parent;
    Span span;
    size_t index;
    Truth skipped; /* its choice */
    Truth present;
} Region;

typedef struct {
    Value *value; /* NULL for an operand written as `_` */
    Span span;
    bool optional;      /* `freq?` */
    unsigned broadcast; /* a mask of the axes in `broadcast[…] total` */
} Edge;

/* `user->operands.at[operand]` leads here. */
typedef struct {
    Value *user;
    size_t operand;
} Use;

typedef enum {
    VALUE_FREE,   /* no step defines it */
    VALUE_LIST,   /* the terms of a chain, which is its only user */
    VALUE_NODE,   /* one compute node, of one of `ops` */
    VALUE_VIEW,   /* one view of operand 0, of one of `ops` */
    VALUE_VIEWS,  /* `reshape*(m)`: operand 0, seen whole through up to four of `ops` */
    VALUE_EITHER, /* operand 0 or else operand 1; `add?(y, b)` is `add(y, b) or y` */
    VALUE_CHAIN   /* nodes of ops[0] over a first operand and a list, or over slices of operand 0 */
} ValueKind;

typedef enum { WINDOW_ANY, WINDOW_SLICE, WINDOW_FLAT } Window;

struct Value {
    ValueKind kind;
    const char *name; /* unique in the rule; made up unless `named` */
    bool named;
    Span span;
    size_t index; /* in Rule.values */
    OpList ops;
    LIST(Edge) operands; /* in the op's order; optional ones may be missing from the end */
    LIST(Use) uses;
    bool context;     /* matched, not covered */
    bool as_written;  /* `commutes = false` */
    Window window;    /* of a view; WINDOW_SLICE on a chain means `slices` */
    int axis;         /* with WINDOW_SLICE */
    int fewest, most; /* a chain's nodes; a list's elements */
    const Region *region;
    bool root;     /* there whenever its region is, and not because something uses it */
    bool nullable; /* an optional operand, which the host may leave out */
    Truth present;
    Truth second; /* the choice of a VALUE_EITHER */
};

/* ---- Expressions ---- */

typedef struct Extern {
    Name name;
    const char *c_name; /* the host's function; the same unless C reserves the name */
    LIST(Sort) parameters;
    Sort result;
} Extern;

/* From `where`, a fixed attribute, a shape or a slice. */
typedef struct {
    const Term *term;
    const Region *region; /* it applies only when this is there */
    const Value *list;    /* it applies to each element of this; or NULL */
} Condition;

/* ---- Kernels ---- */

typedef struct {
    Name name;
    const TensorType *type;
    LIST(const Term *) shape;
} Scratch;

typedef enum { LAYOUT_CONTIGUOUS, LAYOUT_ROWS, LAYOUT_STRIDED } Layout;
typedef LIST(const char *) TextList;

typedef struct {
    const char *name; /* the parameter's: `y`, or `y_q8_1` for a second encoding */
    Span span;
    bool out;
    bool if_needed;
    const Value *value;     /* or NULL, and then */
    const Scratch *scratch; /* this */
    const TensorType *encoding;
    LIST(const TensorType *) types; /* empty for `any` */
    bool says_any; /* and `types` has those of them that a generated kernel can take */
    Layout layout;
    unsigned broadcast; /* a mask of axes */
    TextList reuses, overlaps;
} Binding;

typedef struct {
    const char *name;
    const Term *term;
} Scalar;

/* What a generated kernel takes for granted, and the domain guard checks. */
typedef struct {
    const Term *term;
    const Value *value; /* the one to blame */
    const char *field;  /* "ne" or "type" */
    const char *text;
} Assumption;

typedef struct Kernel Kernel;

typedef struct {
    Name name; /* the kernel's */
    Span span;
    const Kernel *kernel;
    LIST(Binding) bindings;
    LIST(Scalar) scalars;
    /* With `generate`: the nodes and chains between its `in` and `out` bindings, operands first.
     * Its scalars then hold a TERM_ATTRIBUTE for each of their attributes, a TERM_OP for
     * each set of ops, and a TERM_HAS for each value between the bindings that may be absent. */
    bool generated;
    ValueList steps;
    LIST(Assumption) assumptions; /* gen/kernel adds these, and any further scalars */
} Command;

/* The rule says something of `value.field`, so its strict default does not apply. */
typedef struct {
    const Value *value;
    const char *field; /* an attribute, "type", "offset", "nb" or "op" */
} Mention;
typedef LIST(Mention) MentionList;

typedef struct {
    /* The first variant whose conditions all hold is taken. The last has none. */
    LIST(const Term *) conditions;
    Span span;
    LIST(const Scratch *) scratch;
    LIST(Command *) commands; /* none where a `when` has no `else`: the rule does not match */
    MentionList mentions;     /* the whole rule's, and its own */
} Variant;

typedef struct {
    const Item *syntax; /* its name, priority and place */
    ValueList values;   /* operands before their users */
    LIST(Region *) regions;
    Logic *logic;
    LIST(Condition) conditions;
    LIST(Variant *) variants;
} Rule;

/* Every command that names a kernel has the same bindings and scalars as its first. */
struct Kernel {
    const char *name;
    const char *constant; /* upper case and unique, for PREFIX_KERNEL_… */
    const Rule *rule;
    Command *command;
};

typedef struct {
    const OpTable *table;
    LIST(const Rule *) rules;
    LIST(const Kernel *) kernels; /* kernels.at[i] is kernel number SOLDER_KERNEL_FIRST + i */
    LIST(Extern *) externs;
} Program;

/* Reports every fault. The result holds the rules that have none. */
const Program *check_rules(Diagnostics *diagnostics, const Library *library);

/* The error for a rule whose logic is exhausted. */
void report_entangled(Diagnostics *diagnostics, const Rule *rule);

/* A compute node or a chain of them that the rule's commands replace. */
bool value_is_covered(const Value *value);
bool value_may_be_absent(const Value *value);

/* A view or an alternative: its bytes are those of an operand. */
bool value_passes_through(const Value *value);

/* Whether nothing in its own optional block uses a step, which must then be there if the block is.
 */
bool value_ends_region(const Value *value);

/* Whether the first two operands of a step may change places, when it is this one of its ops. */
bool value_commutes(const Value *step, const Op *op);

/* f32, or the first type of a table that has none. */
const TensorType *table_default_type(const OpTable *table);

/* The strict default of a step's type: the one that the table fixes for all its ops, as i32 for
 * argsort, or else the table's. */
const TensorType *value_default_type(const OpTable *table, const Value *step);

/* The attribute as the first of a node's ops that has it declares it, or NULL. */
const Attribute *value_find_attribute(const Value *value, const char *name);

/* "silu|sigmoid" */
const char *value_op_names(Arena *arena, const Value *value);

/* Whether a user is there and takes this operand. */
Truth use_presence(Logic *logic, Use use);

/* The view's operand, and so on down to a value that is not a view. */
const Value *value_beneath_views(const Value *value);

/* Whether an element-wise op may repeat what a pattern gives as this operand. */
bool operand_may_repeat(const Op *op, size_t operand);

/* A chain's list of terms; NULL if it is over slices. */
const Value *chain_list(const Value *chain);

Truth region_presence(const Region *region);
bool variant_mentions(const Variant *variant, const Value *value, const char *field);

/* Whether a command has an `in` binding of the value. */
bool command_reads(const Command *command, const Value *value);

#endif
