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

/* `wish` has its fields up to `loop` filled in, and `rate` if that is more than its operands'. */
Node *node_make(Builder *builder, Node wish);

Node *node_constant(Builder *builder, float real);

/* These turn truths into numbers and back, as C does. `right` may be NULL. */
Node *node_operator(Builder *builder, const char *text, Node *left, Node *right);
Node *node_function(Builder *builder, const char *name, Node *left, Node *right);
Node *node_select(Builder *builder, Node *test, Node *yes, Node *no);
Node *node_as_real(Builder *builder, Node *node);

/* Of guards, for which NULL means always. */
Node *guard_and(Builder *builder, Node *a, Node *b);
Node *guard_or(Builder *builder, Node *a, Node *b);

bool node_is_reduction(const Node *node);

/* Whether it is the same for all elements that a target computes at once. */
bool node_is_uniform(const Node *node);

#endif
