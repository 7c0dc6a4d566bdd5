/* What the passes over one rule share. They run in the order of their declarations here. */
#ifndef GEN_CHECK_CHECKER_H
#define GEN_CHECK_CHECKER_H

#include "gen/check/rule.h"
#include "gen/expr/typing.h"
#include "gen/text/names.h"

#include <string.h>

/* What a name stands for: a value, a size, or nothing yet. */
typedef struct {
    Name name;
    bool in_rule; /* and not inside a named pattern */
    bool defined; /* by a step */
    Value *value;
    unsigned broadcast; /* of an argument to a named pattern */
    bool optional;      /* likewise */
    const Term *size;
} Symbol;

typedef struct {
    const char *name;
    Symbol *symbol;
} ScopeEntry;

/* The names of a rule, or of one use of a named pattern. */
typedef struct Scope {
    const struct Scope *caller;
    const Item *item;
    LIST(ScopeEntry) entries;
} Scope;

/* A value while the pattern is being built. A name may be used above the step that defines it, so
 * the name's value is made first and later forwarded to the step's. */
typedef struct {
    Value value;
    Value *forward;
    enum { UNSEEN, OPEN, SORTED } mark;
} Draft;

/* Syntax with expressions in it, which wait until every value is known. */
typedef struct {
    Scope *scope;
    const Region *region;
    const Statement *statement; /* a `where` or a shape; or NULL, and then */
    const Pattern *pattern;     /* a step with settings, or a slice, and */
    Value *value;               /* its value */
} Pending;

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const OpTable *table;
    Program *program;
    Names *kernel_constants;
    const Unit *unit;

    Rule *rule;
    Scope *scope; /* the rule's own */
    ValueList drafts;
    LIST(Pending) pending;
    size_t steps, expansions;
    bool abandoned;         /* it is too large, or uses a pattern that has a syntax error */
    MentionList mentions;   /* those that hold for every variant */
    MentionList *mentioned; /* where terms note theirs now */
    bool misbound;          /* a binding had a fault, so a missing one is no news */
} Checker;

/* After a fault a pass leaves something in its place, such as a node with no ops, so that the rest
 * of the rule is still checked. Those that return false leave too little for that. */
bool build_pattern(Checker *c);
bool check_structure(Checker *c);
void check_conditions(Checker *c);
void check_variants(Checker *c);
void check_nothing_ignored(Checker *c, const Variant *variant);
void register_kernels(Checker *c);

/* ---- Their helpers ---- */

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

Symbol *scope_find(const Scope *scope, const char *name);

/* Finds a symbol or adds an empty one. */
Symbol *scope_symbol(Checker *c, Scope *scope, Name name);
void scope_suggest(const Scope *scope, Spelling *spelling);

/* Returns NULL after reporting that the name is not that of a value. */
Value *scope_value(Checker *c, const Scope *scope, Name name);

const Scratch *variant_find_scratch(const Variant *variant, const char *name);

/* Follows a draft's forwarding. */
Value *resolve(Value *value);

/* These report a fault and then return NULL or 0. */
const TensorType *check_type(Checker *c, Name name);
unsigned check_axes(Checker *c, const ExprList *axes); /* ALL_AXES if none is given */

/* Resolves a step's ops and checks their number of operands. Returns false after a fault. */
bool check_ops(Checker *c, const Pattern *pattern, Value *step);
void check_operands(Checker *c, const Pattern *pattern, Value *step);

/* `commutes = false`, which is no attribute. */
bool is_order_setting(const Setting *setting);

/* Returns NULL after a fault. `like` may be NULL; it tells what a bare name is likely to be. */
const Term *check_term(Checker *c, const Scope *scope, const Expr *expr, const Term *like);
const Term *check_sorted(Checker *c, const Scope *scope, const Expr *expr, Sort sort);

/* `left == right`, or NULL if either is NULL or their sorts do not fit. */
const Term *check_equal(Checker *c, Span span, const Term *left, const Term *right);

/* `value.field`, for a field that is one number, type or op. */
const Term *check_field(Checker *c, Span span, const Value *value, Name field);

/* The same from its syntax, where `.ne`, `.nb` and `.attrs` give a TERM_LIST. */
/* `n.node`, which only a kernel's scalar can be. */
const Term *check_node_field(Checker *c, const Expr *field);

const Term *check_any_field(Checker *c, const Scope *scope, const Expr *field);

/* has(), len(), same_storage(), is_weight() or an extern, whose arguments `t` types. */
const Term *check_call(Checker *c, const Typer *t, const Expr *call);

Term *new_fact(Checker *c, TermKind kind, Sort sort, Span span, const Value *value);
const Term *new_size(Checker *c, Span span, const Value *value, int axis);

/* `.attrs` leaves out the explicit ones, and a generated kernel those that no formula reads. */
typedef enum { ATTRIBUTES_ALL, ATTRIBUTES_AT_ONCE, ATTRIBUTES_GENERATED } AttributeChoice;
void append_attributes(Checker *c, Span span, const Value *value, AttributeChoice choice,
                       TermList *terms);
void mention(Checker *c, const Value *value, const char *field);

/* The list whose elements a term reads, or NULL. Reports a term that reads two. */
const Value *term_list(Checker *c, const Term *term);

/* Like check_term(), for a place where there is no element of a list to speak of. */
const Term *without_list(Checker *c, const Term *term);

/* These two report the cause of many errors, and return true, if they find it: an operand that was
 * meant to name a step, and a result that a variant's generated kernels never store. */
bool report_misspelt_step(Checker *c);
bool report_unstored_result(Checker *c, const Variant *variant);

/* An optional step of which the variant's kernels cannot know whether it matched, or NULL. */
const Value *find_untold_step(Checker *c, const Variant *variant);

/* An `emit` or a `generate`, after the commands that `variant` has so far. */
Command *check_command(Checker *c, const Variant *variant, const Statement *statement);
bool check_binding(Checker *c, const Variant *variant, const Argument *argument, Binding *binding);

#endif
