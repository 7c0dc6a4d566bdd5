/* Bounds the depth of a tree, so that every later stage may recurse over it. The parser's stack
 * is no such bound: `1 + 1 + 1 …` takes none of it. */
#include "grammar/actions.h"

void report_too_deep(Parser *p, Span span)
{
    if (!p->failed)
        report_error(p->diagnostics, span, "this is nested deeper than the limit of %d levels",
                     MAX_NESTING);
    p->failed = true;
}

static bool fits(Parser *p, Span span, unsigned depth)
{
    if (depth > MAX_NESTING)
        report_too_deep(p, span);
    return !p->failed;
}

static void check_exprs(Parser *p, Expr *const *exprs, size_t count, unsigned depth)
{
    for (size_t i = 0; i < count && fits(p, exprs[i]->span, depth); i++)
        check_exprs(p, exprs[i]->operands.at, exprs[i]->operands.count, depth + 1);
}

static void check_settings(Parser *p, SettingList settings, unsigned depth)
{
    for (size_t i = 0; i < settings.count; i++)
        if (settings.at[i].value)
            check_exprs(p, &settings.at[i].value, 1, depth);
}

static void check_patterns(Parser *p, PatternList patterns, unsigned depth)
{
    for (size_t i = 0; i < patterns.count && fits(p, patterns.at[i]->span, depth); i++) {
        const Pattern *pattern = patterns.at[i];
        check_patterns(p, pattern->operands, depth + 1);
        check_settings(p, pattern->settings, depth + 1);
        check_exprs(p, pattern->values.at, pattern->values.count, depth + 1);
    }
}

static void check_argument(Parser *p, const Argument *argument, unsigned depth)
{
    if (argument->value)
        check_exprs(p, &argument->value, 1, depth);
    for (size_t i = 0; i < argument->qualifiers.count; i++) {
        const ExprList axes = argument->qualifiers.at[i].axes;
        check_exprs(p, axes.at, axes.count, depth);
    }
}

static void check_block(Parser *p, Block block, unsigned depth)
{
    for (size_t i = 0; i < block.count && fits(p, block.at[i]->span, depth); i++) {
        const Statement *statement = block.at[i];
        check_patterns(p, statement->patterns, depth);
        check_exprs(p, statement->values.at, statement->values.count, depth);
        check_settings(p, statement->settings, depth);
        for (size_t j = 0; j < statement->arguments.count; j++)
            check_argument(p, &statement->arguments.at[j], depth);
        check_block(p, statement->body, depth + 1);
        check_block(p, statement->otherwise, depth + 1);
    }
}

void check_nesting(Parser *p, const Item *checked)
{
    check_block(p, checked->body, 1);
    check_settings(p, checked->settings, 1);
    for (size_t i = 0; i < checked->attributes.count; i++)
        check_settings(p, checked->attributes.at[i].settings, 1);
}
