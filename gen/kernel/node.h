/* Makes the nodes of a kernel. Asking twice for the same gives one node. */
#ifndef GEN_KERNEL_NODE_H
#define GEN_KERNEL_NODE_H

#include "gen/kernel/ir.h"

typedef struct {
    Arena *arena;
    KernelIr *ir;
    Node *guard;      /* under which the nodes that are asked for now matter */
    const char *name; /* for those of them that turn out to need one */
} Builder;

/* `wish` has its fields up to `over` filled in, and `axis` unless its operands tell that. */
Node *node_make(Builder *builder, Node wish);

Node *node_constant(Builder *builder, float real);

/* These turn truths into numbers and back, as C does. `right` may be NULL. */
Node *node_operation(Builder *builder, Operator op, Node *left, Node *right);
Node *node_select(Builder *builder, Node *test, Node *yes, Node *no);
Node *node_as_real(Builder *builder, Node *node);

/* Along the kernel's columns. */
Node *node_reduction(Builder *builder, Operator op, Node *element, const char *name);

/* Of guards, for which NULL means always. */
Node *guard_and(Builder *builder, Node *a, Node *b);
Node *guard_or(Builder *builder, Node *a, Node *b);

/* How many axes it changes along. */
static inline int node_depth(const Node *node)
{
    return node->axis ? (int)node->axis->role + 1 : 0;
}

static inline bool node_is_per_element(const Node *node)
{
    return node->axis && node->axis->role >= AXIS_COLUMNS;
}

static inline bool node_is_per_term(const Node *node)
{
    return node->axis && node->axis->role == AXIS_TERMS;
}

/* The first operand that is needed where the node is. An earlier pass deals with those before. */
static inline size_t node_first_operand(const Node *node)
{
    return node->kind == NODE_REDUCTION || node->kind == NODE_SHUFFLE ? 1 : 0;
}

static inline bool node_calls_function(const Node *node)
{
    return node->kind == NODE_OPERATION && operator_is_function(node->operation);
}

/* Whether it is the same for all elements that a target computes at once. */
static inline bool node_is_uniform(const Node *node)
{
    return !node_is_per_element(node) || node->kind == NODE_FIRST_TERM;
}

#endif
