/* Visits the statements, patterns and expressions of an item, parents first. */
#ifndef GRAMMAR_WALK_H
#define GRAMMAR_WALK_H

#include "grammar/syntax.h"

typedef struct {
    Span span;
    unsigned depth;             /* from 1; a statement's own parts are as deep as it is */
    const Statement *statement; /* or NULL */
    const Expr *expr;           /* or NULL */
} SyntaxNode;

typedef struct {
    bool (*visit)(void *context, SyntaxNode node); /* returns whether to go on to its children */
    void *context;
} SyntaxVisitor;

void walk_item(const SyntaxVisitor *visitor, const Item *item);

#endif
