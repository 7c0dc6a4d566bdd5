#include "gen/check/stack.h"

#include <string.h>

static const Item *find_rule(const ItemList *items, const char *name)
{
    for (size_t i = 0; i < items->count; i++)
        if (items->at[i]->kind == ITEM_RULE && strcmp(items->at[i]->name.text, name) == 0)
            return items->at[i];
    return NULL;
}

static const Item *find_replacement(const Library *library, const Item *rule)
{
    const Item *found = NULL;
    for (size_t i = 0; i < library->units.count && !found; i++)
        if (!library->units.at[i].is_base)
            found = find_rule(&library->units.at[i].file->items, rule->name.text);
    return found;
}

static bool goes_with(const Item *item, const ItemList *replaced)
{
    for (size_t i = 0; item->kind == ITEM_TEST && i < item->body.count; i++)
        if (item->body.at[i]->kind == STATEMENT_EXPECT &&
            find_rule(replaced, item->body.at[i]->name.text))
            return true;
    return item->kind == ITEM_RULE && find_rule(replaced, item->name.text);
}

static void replace_in(Diagnostics *diagnostics, const Library *library, Unit *unit)
{
    const ItemList items = unit->file->items;
    for (size_t i = 0; i < items.count; i++) {
        const Item *own =
            items.at[i]->kind == ITEM_RULE ? find_replacement(library, items.at[i]) : NULL;
        if (!own)
            continue;
        report_note(diagnostics, own->name.span, "this replaces the built-in rule '%s'",
                    own->name.text);
        APPEND(diagnostics->arena, &unit->replaced, items.at[i]);
    }
    File *file = NEW(diagnostics->arena, File);
    *file = *unit->file;
    file->items = (ItemList){0};
    for (size_t i = 0; i < items.count; i++)
        if (!goes_with(items.at[i], &unit->replaced))
            APPEND(diagnostics->arena, &file->items, items.at[i]);
    unit->file = file;
}

void replace_base_rules(Diagnostics *diagnostics, Library *library)
{
    for (size_t i = 0; i < library->units.count; i++)
        if (library->units.at[i].is_base)
            replace_in(diagnostics, library, &library->units.at[i]);
}

bool is_base_rule(const Library *library, const char *name)
{
    for (size_t i = 0; i < library->units.count; i++)
        if (library->units.at[i].is_base && find_rule(&library->units.at[i].file->items, name))
            return true;
    return false;
}
