/* Looks up names, types and axes. */
#include "gen/check/checker.h"

Symbol *scope_find(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->entries.count; i++)
        if (same_text(scope->entries.at[i].name, name))
            return scope->entries.at[i].symbol;
    return NULL;
}

Symbol *scope_symbol(Checker *c, Scope *scope, Name name)
{
    Symbol *symbol = scope_find(scope, name.text);
    if (symbol)
        return symbol;
    symbol = NEW(c->arena, Symbol);
    *symbol = (Symbol){.name = name, .in_rule = !scope->caller};
    if (!same_text(name.text, "_"))
        APPEND(c->arena, &scope->entries, (ScopeEntry){name.text, symbol});
    return symbol;
}

void scope_suggest(const Scope *scope, Spelling *spelling)
{
    for (size_t i = 0; i < scope->entries.count; i++)
        spelling_consider(spelling, scope->entries.at[i].name);
}

Value *resolve(Value *value)
{
    while (((Draft *)value)->forward)
        value = ((Draft *)value)->forward;
    return value;
}

Value *scope_value(Checker *c, const Scope *scope, Name name)
{
    const Symbol *symbol = scope_find(scope, name.text);
    if (symbol && symbol->value)
        return resolve(symbol->value);
    if (symbol && symbol->size) {
        report_error(c->diagnostics, name.span, "'%s' is a size, not a tensor", name.text);
        return NULL;
    }
    report_error(c->diagnostics, name.span, "no step or operand is named '%s'", name.text);
    Spelling spelling = {.word = name.text};
    if (!symbol)
        scope_suggest(scope, &spelling);
    report_spelling(c->diagnostics, &spelling);
    return NULL;
}

const TensorType *check_type(Checker *c, Name name)
{
    const TensorType *type = table_find_type(c->table, name.text);
    if (type)
        return type;
    report_error(c->diagnostics, name.span, "unknown type '%s'", name.text);
    Spelling spelling = {.word = name.text};
    table_suggest_types(c->table, &spelling);
    report_spelling(c->diagnostics, &spelling);
    return NULL;
}

unsigned check_axes(Checker *c, const ExprList *axes)
{
    unsigned mask = axes->count == 0 ? ALL_AXES : 0;
    for (size_t i = 0; i < axes->count; i++) {
        const int axis = check_axis(c->diagnostics, axes->at[i]);
        mask |= axis < 0 ? 0 : 1U << axis;
    }
    return mask;
}

const Scratch *variant_find_scratch(const Variant *variant, const char *name)
{
    for (size_t i = 0; i < variant->scratch.count; i++)
        if (same_text(variant->scratch.at[i]->name.text, name))
            return variant->scratch.at[i];
    return NULL;
}
