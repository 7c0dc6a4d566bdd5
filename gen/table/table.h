/* A checked op table. rules/TABLE.md describes its language. */
#ifndef GEN_TABLE_TABLE_H
#define GEN_TABLE_TABLE_H

#include "gen/table/release.h"

typedef struct BlockLayout BlockLayout;
typedef struct BlockEncoding BlockEncoding;

typedef struct {
    Name name;
    int64_t block_elements, block_bytes;
    Releases releases;
    const BlockLayout *layout;     /* or NULL */
    const BlockEncoding *encoding; /* or NULL */
} TensorType;

typedef struct {
    Name name;
    int32_t value;
    Releases releases;
} EnumConstant;

typedef struct {
    Name name;
    LIST(EnumConstant) constants;
} Enum;

typedef struct {
    Name name;
    bool optional;
    bool destination; /* not read */
    bool written;     /* read and written, beside the result */
    bool broadcast;   /* an element-wise op repeats it to the result's shape */
    Releases releases;
} Operand;

typedef struct {
    Name name;
    bool is_float;           /* f32, or else i32 */
    const Enum *enumeration; /* or NULL */
    unsigned slot;
    bool has_default;
    double default_value;
    bool is_explicit;      /* `.attrs` leaves it out */
    bool in_formula;       /* a generated kernel reads it */
    uint32_t since, until; /* in a graph from outside these releases, it is at its default */
    const Term *typical;   /* its value in a test that does not state it, or NULL */
    TermList tried;        /* values that trials give it, beside those that they derive */
} Attribute;

/* A named fact about an op that is true in some releases. */
typedef struct {
    Name name;
    Releases releases; /* with one end open */
} Trait;

typedef enum {
    OP_COMPUTES,
    OP_FIXED_VIEW, /* its window follows from its operand and its shape: reshape, transpose */
    OP_FREE_VIEW,  /* it has an offset or strides of its own: view, permute */
    OP_OPAQUE      /* a custom op, which no rule may match */
} OpKind;

typedef struct {
    Name name;
    OpKind kind;
    bool commutes; /* its first two operands */
    bool partial;  /* writes only some of its result's bytes */
    LIST(Operand) operands;
    LIST(Attribute) attributes;
    uint32_t ignored_slots; /* a mask of params that add nothing to the op's name and shape */
    const Operand *into; /* the result is this operand's bytes, during `into_releases`; or NULL */
    const Item *syntax;

    Releases releases, into_releases;
    LIST(uint32_t) changed; /* releases that read the same node otherwise than the one before */
    LIST(Trait) traits;

    /* How a test shapes the result. rules/TABLE.md says what NULL stands for in each. */
    const Term *ne, *type, *axes; /* `ne = _` is a TERM_UNKNOWN */
    TermList needs;
    TermList release_needs; /* those that read a trait */
    TermList asserts;       /* they read the result as the operand after the last */

    /* How a kernel computes it. Definitions and calls of other ops are written out. */
    const Term *formula;    /* one element of the result, or NULL */
    const Term *row;        /* the row of `into` that receives it, or NULL for its own */
    bool in_order;          /* elements pair up in order, since the shapes may differ */
    const Attribute *split; /* without operand 1, operands 0 and 1 are the halves of each row of
                             * operand 0, exchanged if this is not zero; or NULL */
} Op;

typedef struct {
    Name name;
    uint32_t release;        /* assumed where none is stated */
    uint32_t oldest, newest; /* the releases that it covers; zero leaves that end open */
    uint32_t skip_since;     /* the first that can mark a node as not running */
    const char *host_type;   /* the C type of the host's tensors: "struct ggml_tensor", or "void" */
    LIST(TensorType) types;
    LIST(const Enum *) enums;
    LIST(Op) ops; /* ops.at[i] is op number SOLDER_OP_FIRST + i */
} OpTable;

bool op_is_view(const Op *op);

/* "soft_max(x, mask?, sinks?)" */
const char *op_signature(Arena *arena, const Op *op);

/* Whether its `ne` says in so many words that it has its first operand's sizes, from an axis on. */
bool op_keeps_sizes(const Op *op, size_t first_axis);

/* Whether its formula is dot(...). */
bool op_is_product(const Op *op);

/* Whether its formula is join(...). */
bool op_joins(const Op *op);

/* The attribute that counts the groups over which its formula reduces, or NULL. */
const Attribute *op_groups(const Op *op);

/* Whether it needs whole rows: for a sum, a mean, a maximum, or an element of another column. */
bool formula_reduces(const Term *formula);

/* The first such term; with `unlike`, the first that covers other elements than that. Or NULL. */
const Term *find_reduction(const Term *term, const Term *unlike);

/* The operand whose bytes the result always is in a release, or NULL. */
const Operand *op_into(const Op *op, uint32_t release);

Releases attribute_releases(const Attribute *attribute);

/* Whether something came after the table's own release, and so gives way to a user's of its name,
 * which may be older than the table. */
bool is_recent(const OpTable *table, Releases releases);

bool is_table_item(const Item *item);

/* Checks the dialect, type, enum and op items. Returns NULL after reporting every fault. */
const OpTable *check_table(Diagnostics *diagnostics, const ItemList *items);

/* Each returns NULL for a stranger. */
const Op *table_find_op(const OpTable *table, const char *name);
const TensorType *table_find_type(const OpTable *table, const char *name);
const Operand *op_find_operand(const Op *op, const char *name);
const Enum *table_find_enum(const OpTable *table, const char *name);
const Enum *table_find_enum_of(const OpTable *table, const char *constant);
const Attribute *op_find_attribute(const Op *op, const char *name);
const Trait *op_find_trait(const Op *op, const char *name);
const EnumConstant *enum_find_constant(const Enum *enumeration, const char *name);

/* Offer each name to a "did you mean". */
void table_suggest_ops(const OpTable *table, Spelling *spelling);
void table_suggest_types(const OpTable *table, Spelling *spelling);

#endif
