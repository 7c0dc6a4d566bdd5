#include "gen/tools/exec/upgrade.h"

#include "gen/generate.h"
#include "gen/tools/exec/meaning.h"
#include "gen/tools/system/files.h"
#include "gen/tools/system/home.h"

#include <string.h>

/* These were written by hand in a release. */
static const char *const RETIRED[] = {"attention_inputs",
                                      "gate_up",
                                      "gated_norm_encoded",
                                      "group_norm_scale",
                                      "join_rope",
                                      "packed_gate_up",
                                      "product_encoded",
                                      "product_tail",
                                      "rope_store",
                                      "rope_tail",
                                      "routed_encoded",
                                      "routed_gate_up",
                                      "routed_gate_up_decode",
                                      "routed_packed_gate_up",
                                      "routed_tail",
                                      "sibling_products"};

typedef struct {
    Arena *arena;
    const Library *library;
    const char *user_kernels; /* their text */
    const Program *program;   /* checked when it is first needed */
    LibraryVersions versions;
    size_t changes;
} Upgrade;

static bool needs_kernel(const Upgrade *u, const Statement *statement)
{
    for (size_t i = 0; i < sizeof RETIRED / sizeof *RETIRED && statement->kind == STATEMENT_EMIT;
         i++)
        if (strcmp(RETIRED[i], statement->name.text) == 0)
            return !strstr(u->user_kernels, RETIRED[i]);
    return false;
}

static Block upgrade_block(Upgrade *u, const Block *block)
{
    Block result = {0};
    for (size_t i = 0; i < block->count; i++) {
        Statement *statement = NEW(u->arena, Statement);
        *statement = *block->at[i];
        statement->body = upgrade_block(u, &statement->body);
        statement->otherwise = upgrade_block(u, &statement->otherwise);
        if (needs_kernel(u, statement)) {
            const ArgumentList all = statement->arguments;
            statement->kind = STATEMENT_GENERATE;
            statement->arguments = (ArgumentList){0};
            for (size_t k = 0; k < all.count; k++)
                if (all.at[k].kind != ARGUMENT_SCALAR)
                    APPEND(u->arena, &statement->arguments, all.at[k]);
            u->changes++;
        }
        APPEND(u->arena, &result, statement);
    }
    return result;
}

static bool is_unchanged_copy(Upgrade *u, const Item *rule)
{
    Diagnostics unheard = {.arena = u->arena};
    u->program = u->program ? u->program : check_rules(&unheard, u->library);
    return unheard.errors == 0 &&
           rule_is_the_librarys(u->arena, &u->versions, u->program, rule->name.text);
}

static const Item *upgrade_item(Upgrade *u, const Item *item)
{
    if (item->kind != ITEM_RULE)
        return item;
    const size_t changes = u->changes;
    Item *rule = NEW(u->arena, Item);
    *rule = *item;
    rule->body = upgrade_block(u, &item->body);
    if (u->changes > changes && is_unchanged_copy(u, item))
        return rule;
    u->changes = changes;
    return item;
}

/* The released op table lacks the formulas, so today's takes the place of an unchanged copy. */
static const OpTable *upgrade_table(Arena *arena, const OpTable *table)
{
    if (!file_is_current((TextFile){home_path(arena, HOME_RULES "/released/0.1/table/ggml.solder"),
                                    table->name.span.source->text}))
        return table;
    const char *path = home_path(arena, HOME_RULES "/parts.solder");
    const Library *installed =
        load_library(&(Diagnostics){.arena = arena}, &(PathList){&path, 1}, &(PathList){0});
    return installed ? installed->table : table;
}

const Library *upgrade_released_rules(Arena *arena, const Library *library, const char *user_file)
{
    const char *cause;
    const Source *kernels = user_file ? source_read(arena, user_file, &cause) : NULL;
    Upgrade u = {arena, library, .user_kernels = kernels ? kernels->text : ""};
    Library *result = NEW(arena, Library);
    *result = (Library){library->table, .sources = library->sources};
    for (const Unit *unit = library->units.at; unit < library->units.at + library->units.count;
         unit++) {
        File *file = NEW(arena, File);
        file->source = unit->file->source;
        for (size_t i = 0; i < unit->file->items.count; i++)
            APPEND(arena, &file->items, upgrade_item(&u, unit->file->items.at[i]));
        APPEND(arena, &result->units, (Unit){file, unit->visible, unit->is_base, unit->replaced});
    }
    if (u.changes == 0)
        return library;
    result->table = upgrade_table(arena, library->table);
    return generate(&(Diagnostics){.arena = arena}, result, &(GenerateOptions){0}) ? result
                                                                                   : library;
}
