/* Orders and names a rule's values, and works out when each is there. */
#include "gen/check/checker.h"

static bool sort_from(Checker *c, Value *value)
{
    Draft *draft = (Draft *)value;
    if (draft->mark == OPEN)
        report_error(c->diagnostics, value->span, "'%s' is defined in terms of itself",
                     value->name);
    if (draft->mark != UNSEEN)
        return draft->mark == SORTED;
    draft->mark = OPEN;
    for (size_t i = 0; i < value->operands.count; i++) {
        Edge *edge = &value->operands.at[i];
        if (!edge->value)
            continue;
        edge->value = resolve(edge->value);
        if (!sort_from(c, edge->value))
            return false;
        edge->value->nullable |= edge->optional;
        APPEND(c->arena, &edge->value->uses, (Use){value, i});
    }
    draft->mark = SORTED;
    value->index = c->rule->values.count;
    APPEND(c->arena, &c->rule->values, value);
    return true;
}

static bool sort_values(Checker *c)
{
    for (size_t i = 0; i < c->drafts.count; i++)
        if (c->drafts.at[i]->kind != VALUE_FREE && !sort_from(c, c->drafts.at[i]))
            return false;
    for (size_t i = 0; i < c->scope->entries.count; i++) {
        Value *value = c->scope->entries.at[i].symbol->value;
        if (value)
            sort_from(c, resolve(value));
    }
    return true;
}

/* The step inside `z = add?(y, b)` is z_add. */
static const char *invent_name(Checker *c, const Value *value)
{
    const Value *user = value->uses.count == 1 ? value->uses.at[0].user : NULL;
    if (user && user->kind == VALUE_EITHER && user->named)
        return arena_format(c->arena, "%s_%s", user->name, value->name);
    if (value->kind == VALUE_EITHER && same_text(value->name, "either"))
        return arena_format(c->arena, "maybe_%s", value->operands.at[0].value->name);
    return value->name;
}

static void name_values(Checker *c)
{
    const ValueList *values = &c->rule->values;
    Names names = {.arena = c->arena};
    for (size_t i = 0; i < c->scope->entries.count; i++)
        names_claim(&names, c->scope->entries.at[i].name);
    for (size_t i = 0; i < values->count; i++)
        if (!values->at[i]->named)
            values->at[i]->name = names_claim(&names, invent_name(c, values->at[i]));
}

static void check_list(Checker *c, const Value *chain)
{
    Value *list = chain->operands.at[1].value;
    if (list->kind != VALUE_FREE || list->uses.count > 1) {
        report_error(c->diagnostics, chain->operands.at[1].span,
                     "'%s' is the list of this chain's terms, so it cannot be anything else",
                     list->name);
        return;
    }
    list->kind = VALUE_LIST;
    list->fewest = chain->fewest;
    list->most = chain->most;
}

static void check_value(Checker *c, const Value *value)
{
    if (value->kind == VALUE_CHAIN && chain_list(value))
        check_list(c, value);
    if (value->kind == VALUE_CHAIN && value->context)
        report_error(c->diagnostics, value->span, "a chain cannot be context");
    if (value->kind == VALUE_EITHER && value->operands.at[0].value == value->operands.at[1].value)
        report_error(c->diagnostics, value->span, "both alternatives are '%s'",
                     value->operands.at[0].value->name);
    for (size_t i = 0; i < value->operands.count; i++) {
        const Edge *edge = &value->operands.at[i];
        if (edge->optional && edge->value && edge->value->kind != VALUE_FREE)
            report_error(c->diagnostics, edge->span,
                         "'%s' is a step, and only a free operand can be left out with '?'",
                         edge->value->name);
    }
}

static void flood(const Value *value, bool *reached)
{
    if (!value || reached[value->index])
        return;
    reached[value->index] = true;
    for (size_t i = 0; i < value->operands.count; i++)
        flood(value->operands.at[i].value, reached);
    for (size_t i = 0; i < value->uses.count; i++)
        flood(value->uses.at[i].user, reached);
}

static void check_connected(Checker *c)
{
    const ValueList *values = &c->rule->values;
    bool *reached = arena_alloc(c->arena, values->count, sizeof *reached);
    const Value *first = NULL;
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->at[i];
        if (reached[i] || value->uses.count > 0 || value->kind == VALUE_FREE)
            continue;
        flood(value, reached);
        if (!first) {
            first = value;
            continue;
        }
        report_error(c->diagnostics, value->span, "'%s' is not connected to '%s'", value->name,
                     first->name);
        report_note(c->diagnostics, NOWHERE,
                    "the parts of a pattern must share a value; a context step can join them");
    }
}

static bool encloses(const Region *outer, const Region *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

/* A step that only an optional block reads is still there without that block. */
static bool is_root(const Value *value)
{
    for (size_t i = 0; i < value->uses.count; i++)
        if (encloses(value->uses.at[i].user->region, value->region))
            return false;
    return value->kind != VALUE_FREE && value->kind != VALUE_LIST;
}

static void find_presence(Checker *c)
{
    const Rule *rule = c->rule;
    Logic *logic = rule->logic;
    for (size_t i = 0; i < rule->regions.count; i++) {
        Region *region = rule->regions.at[i];
        region->skipped = logic_choice(logic);
        region->present =
            logic_and(logic, region_presence(region->parent), logic_not(logic, region->skipped));
    }
    for (size_t i = rule->values.count; i-- > 0;) {
        Value *value = rule->values.at[i];
        value->root = is_root(value);
        value->present = value->root ? region_presence(value->region) : NEVER;
        for (size_t k = 0; k < value->uses.count; k++)
            value->present =
                logic_or(logic, value->present, use_presence(logic, value->uses.at[k]));
        if (value->kind == VALUE_EITHER)
            value->second = logic_choice(logic);
    }
}

static void check_regions(Checker *c)
{
    for (size_t i = c->rule->values.count; i-- > 0;) {
        const Value *value = c->rule->values.at[i];
        if (value->region && value->present == ALWAYS) {
            report_error(c->diagnostics, value->span,
                         "'%s' is in an optional block, but a step outside always needs it",
                         value->name);
            report_note(c->diagnostics, NOWHERE, "give that step an alternative, as in '%s or ...'",
                        value->name);
            return;
        }
    }
}

bool check_structure(Checker *c)
{
    if (!sort_values(c))
        return false;
    name_values(c);
    for (size_t i = 0; i < c->rule->values.count; i++)
        check_value(c, c->rule->values.at[i]);
    if (report_misspelt_step(c))
        return false;
    check_connected(c);
    find_presence(c);
    if (c->rule->logic->exhausted) {
        report_entangled(c->diagnostics, c->rule);
        return false;
    }
    check_regions(c);
    return true;
}
