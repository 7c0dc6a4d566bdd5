#include "grammar/walk.h"

static void walk_exprs(const SyntaxVisitor *visitor, ExprList exprs, unsigned depth);

static void walk_expr(const SyntaxVisitor *visitor, const Expr *expr, unsigned depth)
{
    if (expr && visitor->visit(visitor->context, (SyntaxNode){expr->span, depth, .expr = expr}))
        walk_exprs(visitor, expr->operands, depth + 1);
}

static void walk_exprs(const SyntaxVisitor *visitor, ExprList exprs, unsigned depth)
{
    for (size_t i = 0; i < exprs.count; i++)
        walk_expr(visitor, exprs.at[i], depth);
}

static void walk_settings(const SyntaxVisitor *visitor, SettingList settings, unsigned depth)
{
    for (size_t i = 0; i < settings.count; i++)
        walk_expr(visitor, settings.at[i].value, depth);
}

static void walk_patterns(const SyntaxVisitor *visitor, PatternList patterns, unsigned depth)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const Pattern *pattern = patterns.at[i];
        if (!visitor->visit(visitor->context, (SyntaxNode){pattern->span, .depth = depth}))
            continue;
        walk_patterns(visitor, pattern->operands, depth + 1);
        walk_settings(visitor, pattern->settings, depth + 1);
        walk_exprs(visitor, pattern->values, depth + 1);
    }
}

static void walk_arguments(const SyntaxVisitor *visitor, ArgumentList arguments, unsigned depth)
{
    for (size_t i = 0; i < arguments.count; i++) {
        walk_expr(visitor, arguments.at[i].value, depth);
        for (size_t j = 0; j < arguments.at[i].qualifiers.count; j++)
            walk_exprs(visitor, arguments.at[i].qualifiers.at[j].axes, depth);
    }
}

static void walk_block(const SyntaxVisitor *visitor, Block block, unsigned depth)
{
    for (size_t i = 0; i < block.count; i++) {
        const Statement *statement = block.at[i];
        if (!visitor->visit(visitor->context,
                            (SyntaxNode){statement->span, depth, statement, NULL}))
            continue;
        walk_patterns(visitor, statement->patterns, depth);
        walk_exprs(visitor, statement->values, depth);
        walk_settings(visitor, statement->settings, depth);
        walk_arguments(visitor, statement->arguments, depth);
        walk_block(visitor, statement->body, depth + 1);
        walk_block(visitor, statement->otherwise, depth + 1);
    }
}

void walk_item(const SyntaxVisitor *visitor, const Item *item)
{
    walk_block(visitor, item->body, 1);
    walk_settings(visitor, item->settings, 1);
    for (size_t i = 0; i < item->attributes.count; i++)
        walk_settings(visitor, item->attributes.at[i].settings, 1);
}
