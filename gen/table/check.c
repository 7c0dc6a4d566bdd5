/* From a table's items to an OpTable. */
#include "gen/table/encoding.h"
#include "gen/table/op.h"
#include "gen/table/settings.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_ENTRIES = 4096, MAX_BLOCK = 1 << 20 };

/* Graphs and the generated constants spell names in either case, so case tells none apart. */
static void check_item_name(Diagnostics *diagnostics, const ItemList *items, size_t index)
{
    const Item *item = items->at[index];
    const char *name = item->name.text;
    if (!strcasecmp(name, "unknown") || (item->kind == ITEM_OP && !strcasecmp(name, "none")) ||
        (item->kind == ITEM_TYPE && !strcmp(name, "any")))
        report_error(diagnostics, item->name.span, "the name '%s' is reserved; choose another",
                     name);
    for (size_t i = 0; i < index; i++)
        if (items->at[i]->kind == item->kind && !strcasecmp(items->at[i]->name.text, name)) {
            report_twice(diagnostics, item->name, items->at[i]->name);
            break;
        }
}

/* The text goes into generated C, so it is a name with at most `struct` before it. */
static const char *read_host_type(Diagnostics *diagnostics, const Expr *value)
{
    static const char tag[] = "struct ";
    if (!value)
        return "void";
    const char *text = value->kind == EXPR_STRING ? value->name.text : "";
    const char *name = strncmp(text, tag, sizeof tag - 1) ? text : text + sizeof tag - 1;
    bool valid = *name && !isdigit((unsigned char)*name);
    for (const char *c = name; *c; c++)
        valid &= isalnum((unsigned char)*c) || *c == '_';
    if (!valid)
        report_error(diagnostics, value->span,
                     "expected the name of a C type, such as \"struct my_tensor\"");
    return text;
}

static void read_dialect(Diagnostics *diagnostics, OpTable *table, const Item *item)
{
    static const char *const known[] = {"release", "oldest", "newest", "skip_since", "host", NULL};
    if (table->name.text) {
        report_error(diagnostics, item->name.span, "an op table has only one dialect");
        report_note(diagnostics, table->name.span, "the first is here");
        return;
    }
    const SettingList *settings = &item->settings;
    check_setting_names(diagnostics, settings, known);
    table->name = item->name;
    table->release = read_release(diagnostics, setting_value(diagnostics, settings, "release"));
    table->oldest = read_release(diagnostics, setting_value(diagnostics, settings, "oldest"));
    table->newest = read_release(diagnostics, setting_value(diagnostics, settings, "newest"));
    table->skip_since =
        read_release(diagnostics, setting_value(diagnostics, settings, "skip_since"));
    if (table->release < table->oldest || (table->newest && table->release > table->newest))
        report_error(diagnostics, item->name.span, "'release' must be from 'oldest' to 'newest'");
    table->host_type = read_host_type(diagnostics, setting_value(diagnostics, settings, "host"));
}

static void add_type(Diagnostics *diagnostics, OpTable *table, const Item *item)
{
    static const char *const known[] = {"block",        "bytes",           "since", "until",
                                        BLOCK_SETTINGS, ENCODING_SETTINGS, NULL};
    const Expr *block = setting_value(diagnostics, &item->settings, "block");
    const Expr *bytes = required_setting(diagnostics, &item->settings, "bytes", item->name);
    TensorType type = {.name = item->name,
                       .block_elements = read_integer(diagnostics, block, 1, MAX_BLOCK),
                       .block_bytes = read_integer(diagnostics, bytes, 1, MAX_BLOCK),
                       .releases = read_since_until(diagnostics, &item->settings)};
    check_setting_names(diagnostics, &item->settings, known);
    type.layout = check_block_layout(diagnostics, &type, item);
    type.encoding = check_block_encoding(diagnostics, &type, item);
    APPEND(diagnostics->arena, &table->types, type);
}

/* A constant stands alone in a condition, so its name must say which enum it is of. */
static void check_constant_name(Diagnostics *diagnostics, const OpTable *table, Name name)
{
    for (size_t i = 0; i < table->enums.count; i++) {
        const EnumConstant *first = enum_find_constant(table->enums.at[i], name.text);
        if (first)
            report_twice(diagnostics, name, first->name);
    }
}

static void add_constants(Diagnostics *diagnostics, const OpTable *table, Enum *enumeration,
                          const Item *item)
{
    const SettingList dates = since_until_settings(diagnostics->arena, &item->settings);
    const Releases releases = read_since_until(diagnostics, &dates);
    check_setting_names(diagnostics, &item->settings, NULL);
    if (item->settings.count == dates.count)
        report_error(diagnostics, item->name.span, "enum %s has no constants", item->name.text);
    for (size_t i = 0; i < item->settings.count; i++) {
        if (is_since_or_until(&item->settings.at[i]))
            continue;
        const Name name = item->settings.at[i].name;
        const Expr *value = setting_value(diagnostics, &item->settings, name.text);
        const int32_t number = (int32_t)read_integer(diagnostics, value, INT32_MIN, INT32_MAX);
        if (find_setting(&item->settings, name.text) == &item->settings.at[i])
            check_constant_name(diagnostics, table, name);
        APPEND(diagnostics->arena, &enumeration->constants, (EnumConstant){name, number, releases});
    }
}

static void add_enum(Diagnostics *diagnostics, OpTable *table, const Item *item,
                     const ItemList *extensions)
{
    Enum *enumeration = NEW(diagnostics->arena, Enum);
    enumeration->name = item->name;
    APPEND(diagnostics->arena, &table->enums, enumeration);
    add_constants(diagnostics, table, enumeration, item);
    for (size_t i = 0; i < extensions->count; i++)
        if (extensions->at[i]->kind == ITEM_ENUM &&
            !strcmp(extensions->at[i]->name.text, item->name.text))
            add_constants(diagnostics, table, enumeration, extensions->at[i]);
}

static void report_nothing_to_extend(Diagnostics *diagnostics, const ItemList *items,
                                     const Item *extension)
{
    Spelling spelling = {.word = extension->name.text};
    for (size_t i = 0; i < items->count; i++)
        if (items->at[i]->kind == extension->kind)
            spelling_consider(&spelling, items->at[i]->name.text);
    report_error(diagnostics, extension->name.span, "the table has no %s '%s' to extend",
                 extension->kind == ITEM_OP ? "op" : "enum", extension->name.text);
    report_spelling(diagnostics, &spelling);
}

/* A formula that calls an op means that op as it was before any extension. */
static void extend_ops(Diagnostics *diagnostics, OpTable *table, const ItemList *items,
                       const ItemList *extensions)
{
    const size_t errors = diagnostics->errors;
    OpTable plain = *table;
    plain.ops.at = arena_alloc(diagnostics->arena, table->ops.count, sizeof(Op));
    memcpy(plain.ops.at, table->ops.at, table->ops.count * sizeof(Op));
    for (size_t i = 0; i < extensions->count && diagnostics->errors == errors; i++) {
        const Item *item = extensions->at[i];
        const Op *op = item->kind == ITEM_OP ? table_find_op(table, item->name.text) : NULL;
        if (op)
            table->ops.at[op - table->ops.at] = extend_table_op(diagnostics, &plain, op, item);
        else if (item->kind == ITEM_OP || !table_find_enum(table, item->name.text))
            report_nothing_to_extend(diagnostics, items, item);
    }
}

static void check_complete(Diagnostics *diagnostics, const OpTable *table, const ItemList *items)
{
    if (!table->name.text) {
        report_error(diagnostics, items->count ? items->at[0]->name.span : NOWHERE,
                     "there is no op table, or it lacks its dialect");
        report_note(diagnostics, NOWHERE, "add 'use ggml', or 'dialect NAME { }' to your own");
    } else if (!table_find_type(table, "f32")) {
        report_error(diagnostics, table->name.span, "the table lacks f32, the default type");
        report_note(diagnostics, NOWHERE, "add 'type f32 { bytes = 4 }'");
    } else if (table->ops.count == 0)
        report_error(diagnostics, table->name.span, "the table has no ops");
}

bool is_table_item(const Item *item)
{
    return item->kind == ITEM_DIALECT || item->kind == ITEM_TYPE || item->kind == ITEM_ENUM ||
           item->kind == ITEM_OP;
}

static ItemList table_items(Arena *arena, const ItemList *items, bool extensions)
{
    ItemList chosen = {0};
    for (size_t i = 0; i < items->count; i++)
        if (is_table_item(items->at[i]) && items->at[i]->extends == extensions)
            APPEND(arena, &chosen, items->at[i]);
    return chosen;
}

static bool gives_way_to(Arena *arena, const OpTable *table, const Item *ours, const Item *users)
{
    const Source *home = table->name.span.source;
    if (ours->span.source != home || users->span.source == home || ours->kind != users->kind ||
        strcasecmp(ours->name.text, users->name.text) != 0)
        return false;
    Diagnostics unheard = {.arena = arena};
    const SettingList dates = since_until_settings(arena, &ours->settings);
    return is_recent(table, read_since_until(&unheard, &dates));
}

/* A user who added an op or a type before the table did keeps it, in the place of the table's. */
static ItemList with_users_first(Diagnostics *diagnostics, const OpTable *table,
                                 const ItemList *items)
{
    ItemList kept = {0};
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = items->at[i];
        size_t place = item->span.source == table->name.span.source ? kept.count : 0;
        while (place < kept.count && !gives_way_to(diagnostics->arena, table, kept.at[place], item))
            place++;
        if (place == kept.count) {
            APPEND(diagnostics->arena, &kept, item);
            continue;
        }
        report_warning(diagnostics, item->name.span, "this replaces the table's own '%s'",
                       item->name.text);
        report_note(diagnostics, kept.at[place]->name.span, "remove it to use this one");
        kept.at[place] = item;
    }
    return kept;
}

static void add_entries(Diagnostics *diagnostics, OpTable *table, const ItemList *items,
                        const ItemList *extensions)
{
    for (size_t i = 0; i < items->count; i++) {
        if (items->at[i]->kind != ITEM_DIALECT)
            check_item_name(diagnostics, items, i);
        if (items->at[i]->kind == ITEM_TYPE)
            add_type(diagnostics, table, items->at[i]);
        else if (items->at[i]->kind == ITEM_ENUM)
            add_enum(diagnostics, table, items->at[i], extensions);
    }
    for (size_t i = 0; i < items->count; i++)
        if (items->at[i]->kind == ITEM_OP) {
            const Op op = check_table_op(diagnostics, table, items->at[i]);
            APPEND(diagnostics->arena, &table->ops, op);
        }
}

const OpTable *check_table(Diagnostics *diagnostics, const ItemList *items)
{
    const size_t errors = diagnostics->errors;
    const ItemList all = table_items(diagnostics->arena, items, false);
    const ItemList extensions = table_items(diagnostics->arena, items, true);
    if (all.count > MAX_ENTRIES || extensions.count > MAX_ENTRIES) {
        const ItemList *longer = all.count > MAX_ENTRIES ? &all : &extensions;
        report_error(diagnostics, longer->at[MAX_ENTRIES]->name.span,
                     "the op table is past the limit of %d entries", MAX_ENTRIES);
        return NULL;
    }
    OpTable *table = NEW(diagnostics->arena, OpTable);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i]->kind == ITEM_DIALECT)
            read_dialect(diagnostics, table, all.at[i]);
    const ItemList own = with_users_first(diagnostics, table, &all);
    add_entries(diagnostics, table, &own, &extensions);
    check_complete(diagnostics, table, own.count ? &own : &extensions);
    if (diagnostics->errors == errors)
        extend_ops(diagnostics, table, &own, &extensions);
    return diagnostics->errors == errors ? table : NULL;
}
