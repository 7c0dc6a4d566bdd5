/* A rule as plain data. It is spelled out for the real compiler, and read as it stands by the naive
 * planner, so the two share nothing. */
#ifndef TESTS_PROPERTY_RULE_H
#define TESTS_PROPERTY_RULE_H

#include "tests/property/graph.h"

enum {
    MAX_VALUES = 32,
    MAX_LINKS = 3,
    MAX_CONDITIONS = 2,
    MAX_BINDINGS = 2 * MAX_VALUES,
    ALL_AXES = (1 << RANK) - 1
};

typedef enum {
    FREE,
    TERMS,    /* the list of a chain */
    NODE,     /* neg|norm(x) */
    ONE_VIEW, /* view(x) */
    SLICE,    /* slice(x, axis, _, _) */
    FLAT,     /* flat(x) */
    STAR,     /* reshape*(x) */
    EITHER,   /* a or b; add?(y, b) if `a` is unnamed */
    CHAIN,    /* add{1,3}(a, terms) */
    PLANES    /* add{1,3}(slices(m, axis)) */
} Kind;

typedef enum { UNMENTIONED, WAIVED, FIXED_AT_ONE } Attribute;

/* Value N is called vN. Its operands are earlier values. */
typedef struct {
    Kind kind;
    unsigned ops;
    int operands[MAX_OPERANDS];
    int operand_count;
    unsigned broadcast; /* the axes along which operand 1 may be repeated */
    int axis;
    int fewest, most;
    Attribute attribute;
    bool unnamed;  /* the step inside add?(y, b) */
    bool nullable; /* freq? */
    bool context;
    bool in_block; /* a rule has at most one optional block */
    bool says_type, says_offset, says_strides;
} Value;

typedef struct {
    enum { IS_WIDE, SAME_SHAPE, LINKED, APART, NO_WEIGHT, CONDITION_KINDS } kind;
    int a, b;
    bool in_block;
} Condition;

typedef struct {
    int value;
    int command;
    enum { IN, OUT, OUT_IF_NEEDED } role;
    bool encoded;
    enum { ONLY_F32, BOTH_TYPES, ANY_TYPE } types;
    enum { CONTIGUOUS, ROWS, STRIDED } layout;
    unsigned broadcast;
    unsigned reuses, overlaps; /* a bit for each value */
} Binding;

/* If it has two commands, scratch passes between them. */
typedef struct {
    int commands;
    int count;
    Binding at[MAX_BINDINGS];
} Variant;

typedef struct {
    int number; /* it is called rN, with three digits */
    int priority;
    int count;
    Value at[MAX_VALUES];
    int condition_count;
    Condition conditions[MAX_CONDITIONS];
    int chooser; /* `when vN.ne[1] == 2` takes variant 0; NONE if that is the only one */
    int variant_count;
    Variant variants[2];
} Rule;

static inline bool is_covered(const Value *value)
{
    return (value->kind == NODE && !value->context) || value->kind == CHAIN ||
           value->kind == PLANES;
}

/* Whether its bytes are those of an operand. */
static inline bool passes_through(const Value *value)
{
    return value->kind >= ONE_VIEW && value->kind <= EITHER;
}

/* A way to read a rule is a set of choices: bit N for the second alternative of value N, and
 * SKIP_BLOCK, since value 0 is never an alternative. */
enum { SKIP_BLOCK = BIT(0) };

unsigned rule_choices(const Rule *rule);

/* The values that are there under some choices; or 0 if those leave half an optional block. */
unsigned rule_presence(const Rule *rule, unsigned choices);

/* The values that are there under any. */
unsigned rule_backbone(const Rule *rule);

/* Whether a step other than the last may be used by none. */
bool rule_has_several_sinks(const Rule *rule);

void rule_print(const Rule *rule, FILE *out);

/* As careless as it likes, so the compiler may reject it. Even numbers keep to the core language.
 */
void random_rule(Rule *rule, int number, Random *random);
void random_variant(const Rule *rule, Variant *variant, bool full, Random *random);

/* Rules that are planned together. */
enum { MAX_ACTIVE = 5 };
typedef struct {
    int count;
    const Rule *at[MAX_ACTIVE];
} Rules;

/* Near and exact matches of the rules, interleaved with each other and with noise. */
void random_graph(Graph *graph, const Rules *rules, Random *random);

#endif
