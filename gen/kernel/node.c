#include "gen/kernel/node.h"

#include <string.h>

bool node_is_reduction(const Node *node)
{
    return node->kind == NODE_SUM || node->kind == NODE_PEAK;
}

bool node_is_uniform(const Node *node)
{
    return node->rate != RATE_ELEMENT || node->kind == NODE_FIRST_TURN;
}

static bool same_nodes(const Node *a, const Node *b)
{
    return a->kind == b->kind && a->holds == b->holds &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 && a->real == b->real &&
           a->number == b->number && a->op == b->op && a->array == b->array && a->port == b->port &&
           a->loop == b->loop && a->rate == b->rate && (!a->text || strcmp(a->text, b->text) == 0);
}

static void inherit(Node *node)
{
    node->varies_in = node->port ? node->port->loop : node->loop;
    for (size_t i = 0; i < MAX_NODE_OPERANDS && node->operands[i]; i++) {
        const Node *operand = node->operands[i];
        node->rate = operand->rate > node->rate ? operand->rate : node->rate;
        node->pass = operand->pass > node->pass ? operand->pass : node->pass;
        node->varies_in = node->varies_in ? node->varies_in : operand->varies_in;
    }
    if (node->kind == NODE_FOLD)
        node->varies_in = NULL;
    if (node_is_reduction(node)) {
        node->rate = RATE_ROW;
        node->pass++;
    }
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
    node->guard = node->rate == RATE_CALL ? NULL : builder->guard;
    node->name = wish.name ? wish.name : builder->name;
    node->index = nodes->count;
    APPEND(builder->arena, nodes, node);
    return node;
}

Node *node_constant(Builder *builder, float real)
{
    return node_make(builder, (Node){.kind = NODE_CONSTANT, .real = real});
}

static Node *operation(Builder *builder, Holds holds, const char *text, Node *left, Node *right)
{
    return node_make(
        builder,
        (Node){.kind = NODE_OPERATOR, .holds = holds, .text = text, .operands = {left, right}});
}

static Node *as_truth(Builder *builder, Node *node)
{
    if (node->holds == HOLDS_TRUTH)
        return node;
    return operation(builder, HOLDS_TRUTH, "!=", node, node_constant(builder, 0));
}

Node *node_as_real(Builder *builder, Node *node)
{
    if (!node || node->holds != HOLDS_TRUTH)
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
    return node_make(builder, (Node){.kind = NODE_SELECT, .operands = {test, yes, no}});
}

Node *node_function(Builder *builder, const char *name, Node *left, Node *right)
{
    left = node_as_real(builder, left);
    right = node_as_real(builder, right);
    return node_make(builder,
                     (Node){.kind = NODE_FUNCTION, .text = name, .operands = {left, right}});
}

/* Logic becomes choices, so a target needs truths of RATE_ELEMENT only from comparisons. */
Node *node_operator(Builder *builder, const char *text, Node *left, Node *right)
{
    if (strcmp(text, "&&") == 0 || strcmp(text, "||") == 0) {
        Node *other = as_truth(builder, right);
        return text[0] == '&' ? node_select(builder, left, other, node_constant(builder, 0))
                              : node_select(builder, left, node_constant(builder, 1), other);
    }
    left = node_as_real(builder, left);
    right = node_as_real(builder, right);
    if (strcmp(text, "!") == 0)
        return operation(builder, HOLDS_TRUTH, "==", left, node_constant(builder, 0));
    if (strcmp(text, "%") == 0) {
        Node *ratio = operation(builder, HOLDS_REAL, "/", left, right);
        Node *times = node_function(builder, "trunc", ratio, NULL);
        return node_operator(builder, "-", left, node_operator(builder, "*", times, right));
    }
    return operation(builder, strchr("<>=!", text[0]) ? HOLDS_TRUTH : HOLDS_REAL, text, left,
                     right);
}

Node *guard_and(Builder *builder, Node *a, Node *b)
{
    if (!a || !b)
        return a ? a : b;
    return operation(builder, HOLDS_TRUTH, "&&", a, b);
}

static bool is_alternative_of(const Node *part, const Node *whole)
{
    return part == whole ||
           (whole->kind == NODE_OPERATOR && strcmp(whole->text, "||") == 0 &&
            (part == whole->operands[1] || is_alternative_of(part, whole->operands[0])));
}

Node *guard_or(Builder *builder, Node *a, Node *b)
{
    if (!a || !b)
        return NULL;
    return is_alternative_of(b, a) ? a : operation(builder, HOLDS_TRUTH, "||", a, b);
}
