/* Checks a library's externs, patterns and rules. */
#include "gen/check/checker.h"

static Sort check_extern_sort(Checker *c, Name name, bool result)
{
    if (same_text(name.text, "int"))
        return SORT_INT;
    if (same_text(name.text, result ? "bool" : "tensor"))
        return result ? SORT_BOOL : SORT_TENSOR;
    if (result || !same_text(name.text, "float"))
        report_error(c->diagnostics, name.span, "an extern %s, not '%s'",
                     result ? "returns bool or int" : "takes tensor, int and float", name.text);
    return result ? SORT_BOOL : SORT_FLOAT;
}

static bool same_externs(const Extern *a, const Extern *b)
{
    for (size_t i = 0; i < a->parameters.count && i < b->parameters.count; i++)
        if (a->parameters.at[i] != b->parameters.at[i])
            return false;
    return a->parameters.count == b->parameters.count && a->result == b->result;
}

/* Several files may declare one function of the host's, if they agree. */
static void check_extern(Checker *c, const Item *item)
{
    Extern *fresh = NEW(c->arena, Extern);
    *fresh = (Extern){.name = item->name,
                      .c_name = c_identifier(c->arena, item->name.text),
                      .result = check_extern_sort(c, item->result, true)};
    for (size_t i = 0; i < item->parameters.count; i++)
        APPEND(c->arena, &fresh->parameters,
               check_extern_sort(c, item->parameters.at[i].name, false));
    for (size_t i = 0; i < c->program->externs.count; i++) {
        const Extern *old = c->program->externs.at[i];
        if (!same_text(old->name.text, item->name.text))
            continue;
        if (!same_externs(old, fresh)) {
            report_error(c->diagnostics, item->name.span, "extern '%s' is declared differently",
                         item->name.text);
            report_note(c->diagnostics, old->name.span, "this is the other declaration");
        }
        return;
    }
    APPEND(c->arena, &c->program->externs, fresh);
}

static void report_twice(Checker *c, const char *what, const Item *item, const ItemList *all)
{
    report_error(c->diagnostics, item->name.span, "%s '%s' is defined twice", what,
                 item->name.text);
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i]->kind == item->kind && same_text(all->at[i]->name.text, item->name.text)) {
            report_note(c->diagnostics, all->at[i]->name.span, "this is the first");
            return;
        }
}

static void check_declarations(Checker *c)
{
    const ItemList *visible = &c->unit->visible;
    Names patterns = {.arena = c->arena};
    for (size_t i = 0; i < visible->count; i++) {
        const Item *item = visible->at[i];
        const char *name = item->name.text;
        const Op *op = table_find_op(c->table, name);
        if (item->kind == ITEM_EXTERN)
            check_extern(c, item);
        else if (op && !is_recent(c->table, op->releases))
            report_error(c->diagnostics, item->name.span, "pattern '%s' has the name of an op",
                         name);
        else if (names_claim(&patterns, name) != name)
            report_twice(c, "pattern", item, visible);
    }
}

static void check_covers_something(Checker *c)
{
    for (size_t i = 0; i < c->rule->values.count; i++)
        if (value_is_covered(c->rule->values.at[i]))
            return;
    report_error(c->diagnostics, c->rule->syntax->name.span, "rule '%s' covers no node",
                 c->rule->syntax->name.text);
    report_note(c->diagnostics, NOWHERE, "views and context steps are matched, but not replaced");
}

static void begin_item(Checker *c, const Item *item)
{
    c->rule = NEW(c->arena, Rule);
    *c->rule = (Rule){.syntax = item, .logic = NEW(c->arena, Logic)};
    c->rule->logic->arena = c->arena;
    c->mentioned = &c->mentions;
}

/* A pattern's steps are checked even if no rule uses it; the rest depends on its arguments. */
static void check_pattern_alone(Checker c, const Item *item)
{
    begin_item(&c, item);
    build_pattern(&c);
}

/* `c` is a copy, so that nothing of one rule is left for the next. */
static void check_rule(Checker c, const Item *item)
{
    const size_t errors = c.diagnostics->errors;
    begin_item(&c, item);
    if (item->priority < -MAX_PRIORITY || item->priority > MAX_PRIORITY)
        report_error(c.diagnostics, item->name.span, "a priority is from %d to %d", -MAX_PRIORITY,
                     MAX_PRIORITY);
    if (!build_pattern(&c) || !check_structure(&c))
        return;
    check_covers_something(&c);
    check_conditions(&c);
    check_variants(&c);
    for (size_t i = 0; i < c.rule->variants.count; i++)
        if (c.rule->variants.at[i]->commands.count > 0)
            check_nothing_ignored(&c, c.rule->variants.at[i]);
    if (c.diagnostics->errors > errors)
        return;
    register_kernels(&c);
    APPEND(c.arena, &c.program->rules, c.rule);
}

static bool check_rule_count(Diagnostics *diagnostics, const Library *library)
{
    size_t count = 0;
    for (size_t i = 0; i < library->units.count; i++) {
        const ItemList *items = &library->units.at[i].file->items;
        for (size_t k = 0; k < items->count; k++)
            if (items->at[k]->kind == ITEM_RULE && ++count > MAX_RULES) {
                report_error(diagnostics, items->at[k]->name.span,
                             "this rule is past the limit of %d rules", MAX_RULES);
                return false;
            }
    }
    return true;
}

const Program *check_rules(Diagnostics *diagnostics, const Library *library)
{
    Arena *arena = diagnostics->arena;
    Names constants = {.arena = arena};
    Names rule_names = {.arena = arena};
    ItemList rules = {0};
    Checker c = {.diagnostics = diagnostics,
                 .arena = arena,
                 .table = library->table,
                 .program = NEW(arena, Program),
                 .kernel_constants = &constants};
    c.program->table = library->table;
    if (!check_rule_count(diagnostics, library))
        return c.program;
    for (size_t i = 0; i < library->units.count; i++) {
        c.unit = &library->units.at[i];
        check_declarations(&c);
        for (size_t k = 0; k < c.unit->file->items.count; k++) {
            const Item *item = c.unit->file->items.at[k];
            if (item->kind == ITEM_PATTERN && !item->broken)
                check_pattern_alone(c, item);
            if (item->kind != ITEM_RULE || item->broken)
                continue;
            if (names_claim(&rule_names, item->name.text) != item->name.text)
                report_twice(&c, "rule", item, &rules);
            APPEND(arena, &rules, item);
            check_rule(c, item);
        }
    }
    return c.program;
}
