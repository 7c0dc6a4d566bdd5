/* Flattens a rule's `when` statements into a list of variants. */
#include "gen/check/checker.h"

static void check_branch(Checker *c, Variant *variant, const Block *block, bool nested);

static Variant *fork_variant(Checker *c, const Variant *before, Span span)
{
    Variant *variant = NEW(c->arena, Variant);
    variant->span = span;
    APPEND_ALL(c->arena, &variant->conditions, &before->conditions);
    APPEND_ALL(c->arena, &variant->scratch, &before->scratch);
    APPEND_ALL(c->arena, &variant->commands, &before->commands);
    APPEND_ALL(c->arena, &variant->mentions, &before->mentions);
    return variant;
}

static void check_scratch(Checker *c, Variant *variant, const Statement *statement)
{
    const Name name = statement->name;
    if (scope_find(c->scope, name.text) || variant_find_scratch(variant, name.text))
        report_error(c->diagnostics, name.span, "'%s' is defined twice", name.text);
    if (statement->values.count == 0 || statement->values.count > RANK)
        report_error(c->diagnostics, statement->span, "scratch has 1 to %d axes", RANK);
    Scratch *scratch = NEW(c->arena, Scratch);
    *scratch = (Scratch){.name = name, .type = check_type(c, statement->word)};
    for (size_t i = 0; i < statement->values.count; i++) {
        const Term *size = check_sorted(c, c->scope, statement->values.at[i], SORT_INT);
        APPEND(c->arena, &scratch->shape, without_list(c, size));
    }
    APPEND(c->arena, &variant->scratch, scratch);
}

static void check_when(Checker *c, const Variant *before, const Statement *when)
{
    c->mentioned = &c->mentions;
    const Term *test = without_list(c, check_sorted(c, c->scope, when->values.at[0], SORT_BOOL));
    Variant *taken = fork_variant(c, before, when->values.at[0]->span);
    APPEND(c->arena, &taken->conditions, test);
    check_branch(c, taken, &when->body, true);
    const Span rest = when->otherwise.count ? when->otherwise.at[0]->span : taken->span;
    check_branch(c, fork_variant(c, before, rest), &when->otherwise, true);
}

static bool is_command(const Statement *statement)
{
    return statement->kind == STATEMENT_EMIT || statement->kind == STATEMENT_GENERATE;
}

static void check_branch(Checker *c, Variant *variant, const Block *block, bool nested)
{
    bool forked = false;
    for (size_t i = 0; i < block->count; i++) {
        const Statement *statement = block->at[i];
        c->mentioned = &variant->mentions;
        if (statement->kind < STATEMENT_SCRATCH || statement->kind > STATEMENT_WHEN) {
            if (nested)
                report_error(c->diagnostics, statement->span,
                             "a variant holds only scratch, emit, generate and when");
        } else if (forked) {
            report_error(c->diagnostics, statement->span, "nothing can be emitted after a 'when'");
            report_note(c->diagnostics, NOWHERE, "move this into each of its variants");
        } else if (is_command(statement)) {
            Command *command = check_command(c, variant, statement);
            APPEND(c->arena, &variant->commands, command);
        } else if (statement->kind == STATEMENT_SCRATCH) {
            check_scratch(c, variant, statement);
        } else {
            check_when(c, variant, statement);
            forked = true;
        }
    }
    if (!forked)
        APPEND(c->arena, &c->rule->variants, variant);
}

void check_variants(Checker *c)
{
    const Item *syntax = c->rule->syntax;
    check_branch(c, fork_variant(c, &(Variant){0}, syntax->name.span), &syntax->body, false);
    bool emits = false;
    for (size_t i = 0; i < c->rule->variants.count; i++) {
        Variant *variant = c->rule->variants.at[i];
        APPEND_ALL(c->arena, &variant->mentions, &c->mentions);
        emits |= variant->commands.count > 0;
    }
    if (!emits) {
        report_error(c->diagnostics, syntax->name.span, "rule '%s' emits nothing",
                     syntax->name.text);
        report_note(c->diagnostics, NOWHERE,
                    "end it with emit KERNEL(in x, out y) or generate(...)");
    }
}
