/* Names that are defined and never used. */
#include "gen/text/names.h"
#include "gen/tools/check/check.h"
#include "grammar/walk.h"

#include <string.h>

typedef struct {
    Name name;
    const char *what;
} Definition;

/* Of one item. A name is used if it stands anywhere but at its definition. */
typedef struct {
    Arena *arena;
    Names once, twice;
    Names *called;
    LIST(Definition) definitions;
} NameUses;

static void add_name(Names *names, const char *name)
{
    if (!names_contain(names, name))
        names_claim(names, name);
}

static void count(NameUses *c, Name name)
{
    if (name.text)
        add_name(names_contain(&c->once, name.text) ? &c->twice : &c->once, name.text);
}

static void define(NameUses *c, Name name, const char *what)
{
    if (name.text && strcmp(name.text, "_") != 0)
        APPEND(c->arena, &c->definitions, (Definition){name, what});
}

static void define_sizes(NameUses *c, const ExprList *sizes)
{
    for (size_t i = 0; i < sizes->count; i++)
        if (sizes->at[i]->kind == EXPR_NAME)
            define(c, sizes->at[i]->name, "size");
}

static void count_pattern(NameUses *c, const Pattern *pattern)
{
    if (pattern->kind == PATTERN_NAME)
        count(c, pattern->names.at[0]);
    else if (pattern->kind == PATTERN_CALL)
        add_name(c->called, pattern->names.at[0].text);
    else if (pattern->kind == PATTERN_SLICE)
        define_sizes(c, &pattern->values);
    for (size_t i = 0; i < pattern->operands.count; i++)
        count_pattern(c, pattern->operands.at[i]);
}

/* A context step needs a name for the syntax's sake. */
static void count_statement(NameUses *c, const Statement *statement)
{
    const StatementKind kind = statement->kind;
    if (kind == STATEMENT_STEP || kind == STATEMENT_SHAPE || kind == STATEMENT_SCRATCH)
        count(c, statement->name);
    if (kind == STATEMENT_STEP && statement->patterns.at[0]->kind != PATTERN_CONTEXT)
        define(c, statement->name, "step");
    else if (kind == STATEMENT_SCRATCH)
        define(c, statement->name, "scratch");
    else if (kind == STATEMENT_SHAPE)
        define_sizes(c, &statement->values);
    for (size_t i = 0; i < statement->patterns.count; i++)
        count_pattern(c, statement->patterns.at[i]);
    for (size_t i = 0; i < statement->arguments.count; i++)
        if (statement->arguments.at[i].kind != ARGUMENT_SCALAR)
            count(c, statement->arguments.at[i].name);
}

static bool visit(void *uses, SyntaxNode node)
{
    NameUses *c = uses;
    if (node.statement)
        count_statement(c, node.statement);
    else if (node.expr && node.expr->kind == EXPR_NAME)
        count(c, node.expr->name);
    else if (node.expr && node.expr->kind == EXPR_CALL)
        add_name(c->called, node.expr->name.text);
    return true;
}

/* A pattern's value is its last step. */
static void count_result(NameUses *c, const Block *body)
{
    for (size_t i = body->count; i-- > 0;)
        if (body->at[i]->kind == STATEMENT_STEP) {
            count(c, body->at[i]->name);
            return;
        }
}

static void check_item(Diagnostics *diagnostics, const Item *item, Names *called)
{
    Arena *arena = diagnostics->arena;
    NameUses c = {arena, {.arena = arena}, {.arena = arena}, .called = called};
    for (size_t i = 0; i < item->parameters.count; i++) {
        count(&c, item->parameters.at[i].name);
        define(&c, item->parameters.at[i].name, "parameter");
    }
    walk_item(&(SyntaxVisitor){visit, &c}, item);
    if (item->kind == ITEM_PATTERN)
        count_result(&c, &item->body);
    for (size_t i = 0; i < c.definitions.count; i++) {
        const Definition *d = &c.definitions.at[i];
        if (names_contain(&c.twice, d->name.text))
            continue;
        report_warning(diagnostics, d->name.span, "the %s '%s' is never used", d->what,
                       d->name.text);
        report_note(diagnostics, item->name.span, "nothing else in '%s' names it; %s",
                    item->name.text,
                    strcmp(d->what, "size") == 0   ? "write _ for any size"
                    : strcmp(d->what, "step") == 0 ? "bind it with 'out', or remove it"
                                                   : "remove it");
    }
}

static bool has_rules(const File *file)
{
    for (size_t i = 0; i < file->items.count; i++)
        if (file->items.at[i]->kind == ITEM_RULE)
            return true;
    return false;
}

/* A file without rules is there for others to use, and those may not be at hand. */
static void check_called(Diagnostics *diagnostics, const File *file, const Names *called)
{
    for (size_t i = 0; i < file->items.count && has_rules(file); i++) {
        const Item *item = file->items.at[i];
        if ((item->kind == ITEM_PATTERN || item->kind == ITEM_EXTERN) &&
            !names_contain(called, item->name.text))
            report_warning(diagnostics, item->name.span, "the %s '%s' is never used",
                           item->kind == ITEM_PATTERN ? "pattern" : "extern", item->name.text);
    }
}

void find_unused_names(Diagnostics *diagnostics, const Library *library)
{
    Names called = {.arena = diagnostics->arena};
    for (size_t u = 0; u < library->units.count; u++) {
        const ItemList *items = &library->units.at[u].file->items;
        for (size_t i = 0; i < items->count; i++)
            if (items->at[i]->kind == ITEM_RULE || items->at[i]->kind == ITEM_PATTERN)
                check_item(diagnostics, items->at[i], &called);
        const ItemList *replaced = &library->units.at[u].replaced;
        for (size_t i = 0; i < replaced->count; i++)
            check_item(diagnostics, replaced->at[i], &called);
    }
    for (size_t u = 0; u < library->units.count; u++)
        check_called(diagnostics, library->units.at[u].file, &called);
}
