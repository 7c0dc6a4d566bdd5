#include "gen/kernel/node.h"

#include <string.h>

static bool same_nodes(const Node *a, const Node *b)
{
    return a->kind == b->kind && a->sort == b->sort &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           a->operation == b->operation && a->real == b->real && a->number == b->number &&
           a->array == b->array && a->port == b->port && a->over == b->over && a->axis == b->axis;
}

static void inherit(Node *node)
{
    for (size_t i = 0; i < MAX_NODE_OPERANDS && node->operands[i]; i++) {
        const Node *operand = node->operands[i];
        node->axis = node_depth(operand) > node_depth(node) ? operand->axis : node->axis;
        node->pass = operand->pass > node->pass ? operand->pass : node->pass;
    }
    if (node->over)
        node->axis = node->over->outer;
    if (node->kind == NODE_REDUCTION ||
        (node->kind == NODE_SHUFFLE && node->pass == node->operands[0]->pass))
        node->pass++;
}

Node *node_make(Builder *builder, Node wish)
{
    NodeList *nodes = &builder->ir->nodes;
    inherit(&wish);
    for (size_t i = 0; i < nodes->count && i < MAX_KERNEL_NODES; i++) {
        Node *old = nodes->at[i];
        if (!same_nodes(old, &wish))
            continue;
        if (old->guard)
            old->guard = guard_or(builder, old->guard, builder->guard);
        return old;
    }
    Node *node = NEW(builder->arena, Node);
    *node = wish;
    node->guard = node->axis ? builder->guard : NULL;
    node->name = wish.name ? wish.name : builder->name;
    node->index = nodes->count;
    APPEND(builder->arena, nodes, node);
    return node;
}

Node *node_constant(Builder *builder, float real)
{
    return node_make(builder, (Node){NODE_CONSTANT, SORT_FLOAT, .real = real});
}

static Node *operation(Builder *builder, Operator op, Node *left, Node *right)
{
    const Sort sort = operator_info(op)->gives_truth ? SORT_BOOL : SORT_FLOAT;
    return node_make(builder, (Node){NODE_OPERATION, sort, {left, right}, .operation = op});
}

static Node *as_truth(Builder *builder, Node *node)
{
    if (node->sort == SORT_BOOL)
        return node;
    return operation(builder, OPERATOR_UNEQUAL, node, node_constant(builder, 0));
}

Node *node_as_real(Builder *builder, Node *node)
{
    if (!node || node->sort != SORT_BOOL)
        return node;
    Node *one = node_constant(builder, 1);
    return node_select(builder, node, one, node_constant(builder, 0));
}

Node *node_select(Builder *builder, Node *test, Node *yes, Node *no)
{
    test = as_truth(builder, test);
    yes = node_as_real(builder, yes);
    no = node_as_real(builder, no);
    if (yes == no)
        return yes;
    return node_make(builder, (Node){NODE_SELECT, SORT_FLOAT, .operands = {test, yes, no}});
}

/* Logic becomes choices, so a target needs vectors of truths only from comparisons. */
Node *node_operation(Builder *builder, Operator op, Node *left, Node *right)
{
    if (op == OPERATOR_AND || op == OPERATOR_OR) {
        Node *other = as_truth(builder, right);
        return op == OPERATOR_AND ? node_select(builder, left, other, node_constant(builder, 0))
                                  : node_select(builder, left, node_constant(builder, 1), other);
    }
    left = node_as_real(builder, left);
    right = node_as_real(builder, right);
    if (op == OPERATOR_NOT)
        return operation(builder, OPERATOR_EQUAL, left, node_constant(builder, 0));
    if (op != OPERATOR_REMAINDER)
        return operation(builder, op, left, right);
    Node *ratio = operation(builder, OPERATOR_DIVIDE, left, right);
    Node *times = operation(builder, OPERATOR_TRUNC, ratio, NULL);
    Node *rest = operation(builder, OPERATOR_SUBTRACT, left,
                           operation(builder, OPERATOR_MULTIPLY, times, right));

    /* A GPU's quick division may leave a whole quotient just short. */
    Node *is_whole = operation(builder, OPERATOR_EQUAL, rest, right);
    return node_select(builder, is_whole, node_constant(builder, 0), rest);
}

Node *node_reduction(Builder *builder, Operator op, Node *element, const char *name)
{
    Axis *columns = builder->ir->columns;
    columns->is_reduced = true;
    return node_make(builder, (Node){NODE_REDUCTION,
                                     SORT_FLOAT,
                                     {node_as_real(builder, element)},
                                     .operation = op,
                                     .over = columns,
                                     .name = name});
}

Node *guard_and(Builder *builder, Node *a, Node *b)
{
    if (!a || !b)
        return a ? a : b;
    return operation(builder, OPERATOR_AND, a, b);
}

static bool is_alternative_of(const Node *part, const Node *whole)
{
    return part == whole ||
           (whole->kind == NODE_OPERATION && whole->operation == OPERATOR_OR &&
            (part == whole->operands[1] || is_alternative_of(part, whole->operands[0])));
}

Node *guard_or(Builder *builder, Node *a, Node *b)
{
    if (!a || !b)
        return NULL;
    return is_alternative_of(b, a) ? a : operation(builder, OPERATOR_OR, a, b);
}
