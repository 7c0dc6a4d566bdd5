/* The typed tree of every expression: a rule's conditions and scalars, an op's shapes and formula,
 * and the values in a test. Each conversion is a node, so an operator has one meaning for a sort.
 */
#ifndef GEN_EXPR_TERM_H
#define GEN_EXPR_TERM_H

#include "gen/expr/operator.h"
#include "grammar/syntax.h"

enum { RANK = 4 };

/* Up to SORT_DOUBLE, each converts to those after it. */
typedef enum {
    SORT_BOOL,
    SORT_INT,
    SORT_NUMBER, /* in shapes and tests: an integer or a double, as the choices in it turn out */
    SORT_FLOAT,
    SORT_DOUBLE, /* the reals of shapes and tests */
    SORT_TYPE,
    SORT_OP,
    SORT_TENSOR,
    SORT_LIST
} Sort;

typedef enum {
    TERM_CONSTANT, /* integer or real. A type or an op has its name and its place in the table */
    TERM_OPERATOR, /* `op` of one operand, or of two that have one sort */
    TERM_CONVERT,  /* its operand in this sort. To an integer it truncates; true is not zero */
    TERM_CHOICE,   /* operands[0] ? operands[1] : operands[2] */
    TERM_LIST,     /* of its operands; `text` names the field that it stands for, or is NULL */
    TERM_INDEX,    /* operands[0][operands[1]] */
    TERM_FAULT,    /* has no value, for the reason in `text` */

    /* Facts about a tensor: in a rule `value`, in an op table the operand number `index`, and in a
     * test the tensor with the id `index`. */
    TERM_TENSOR,    /* the tensor itself, as an argument */
    TERM_NE,        /* .ne[integer] */
    TERM_NB,        /* .nb[integer] */
    TERM_TYPE,      /* .type */
    TERM_BYTES,     /* .bytes */
    TERM_COUNT,     /* the number of its elements */
    TERM_HAS,       /* whether it is there */
    TERM_ATTRIBUTE, /* .text of a VALUE_NODE; in an op table, the op's attribute number `index` */

    TERM_SINCE, /* the graph's release is at least `integer` */

    /* In rules only. */
    TERM_OFFSET,       /* value.offset */
    TERM_START,        /* the first element that the slice `value` shows */
    TERM_OP,           /* value.op */
    TERM_LEN,          /* the nodes of the chain `value` */
    TERM_SAME_STORAGE, /* of two operands */
    TERM_PRECEDES,     /* of two operands */
    TERM_IS_WEIGHT,    /* of one operand */
    TERM_EXTERN,       /* callee(operands) */

    /* In formulas only. */
    TERM_COORDINATE, /* the result's, along the axis `integer` */
    TERM_ELEMENT,    /* of operand `index`, at the result's coordinates modulo its sizes */
    TERM_AT,         /* of operand `index`, at the coordinates in `operands`; the rest are 0 */
    TERM_SUM,        /* of operands[0], along a row of the op's first operand; or over one of as
                      * many groups of its planes as the attribute operands[1] says */
    TERM_MEAN,       /* likewise */
    TERM_ROW_MAX,    /* likewise */
    TERM_IN_ROW,     /* of operand `index`, in this row at the column operands[0] */
    TERM_NTH,        /* of operand `index`, the element whose number is operands[0] */
    TERM_DOT,        /* a whole formula: each row of operand 0 times a row of operand 1. If
                      * `integer` is 3, operand 2 picks the matrix */
    TERM_JOIN,       /* a whole formula: operand 0 and then 1, along the attribute operands[0] */

    /* In block types only. Each reads at the byte operands[0]. */
    TERM_BITS, /* `integer` bits, from bit operands[1] up; signed if `index` is 1 */
    TERM_HALF, /* an f16 */

    TERM_BLOCK_FACT, /* in a type's encoding: the BlockFact `index` of the floats */

    TERM_UNKNOWN /* number `index`, whose value is left to a solver or to the author of a test */
} TermKind;

typedef struct Term Term;
typedef LIST(const Term *) TermList;

struct Term {
    TermKind kind;
    Sort sort;
    Span span;
    Operator op;
    const struct Value *value;
    size_t index;
    const char *text;
    int64_t integer;
    double real;             /* of a float too, which it holds exactly */
    const char *enumeration; /* the name of the enum of an integer in a rule, or NULL */
    const struct Extern *callee;
    TermList operands;
};

/* These build what is known to be well typed; gen/expr/typing.h checks what an author wrote. */
Term *new_term(Arena *arena, Term wish);
Term *new_constant(Arena *arena, Span span, Sort sort, int64_t integer);
const Term *new_real(Arena *arena, Span span, Sort sort, double real);
const Term *new_conversion(Arena *arena, const Term *term, Sort sort);
const Term *new_choice(Arena *arena, const Term *test, const Term *yes, const Term *no);

/* `right` is NULL for an operator with one operand. */
const Term *new_operation(Arena *arena, Span span, Operator op, const Term *left,
                          const Term *right);

/* The list of a tensor's sizes or strides, from the fact about any one axis. */
const Term *new_axes(Arena *arena, Term fact);

bool sort_is_real(Sort sort);
bool term_applies(const Term *term, Operator op);
bool term_contains(const Term *term, TermKind kind);

/* Whether two terms are alike in all but their places. */
bool same_terms(const Term *a, const Term *b);

/* The name of the attribute that a field reads, or NULL if it reads something else. */
const char *term_attribute(const Term *term);

#endif
