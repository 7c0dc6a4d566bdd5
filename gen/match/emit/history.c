#include "gen/match/emit/history.h"

#include "gen/match/emit/dialect.h"

#include <inttypes.h>
#include <string.h>

/* A row of solder_change. */
typedef struct {
    const char *kind, *name;
    Releases releases;
    unsigned slot;
    int32_t bits;
} Change;
typedef LIST(Change) ChangeList;

static int32_t default_bits(const Attribute *attribute)
{
    if (!attribute->is_float)
        return (int32_t)attribute->default_value;
    const float real = (float)attribute->default_value;
    int32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void add_change(Arena *arena, ChangeList *changes, Change change)
{
    if (releases_are_limited(change.releases))
        APPEND(arena, changes, change);
}

static void add_operand_changes(Arena *arena, ChangeList *changes, const Op *op)
{
    for (unsigned i = 0; i < op->operands.count; i++)
        add_change(
            arena, changes,
            (Change){"OPERAND", op->operands.at[i].name.text, op->operands.at[i].releases, i, 0});
}

static void add_changes(Arena *arena, ChangeList *changes, const Op *op)
{
    for (size_t i = 0; i < op->changed.count; i++)
        add_change(arena, changes,
                   (Change){"MEANING", op->name.text, {op->changed.at[i], 0}, 0, 0});
    add_operand_changes(arena, changes, op);
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        add_change(arena, changes,
                   (Change){"ATTRIBUTE", attribute->name.text, attribute_releases(attribute),
                            attribute->slot, default_bits(attribute)});
        for (size_t k = 0; attribute->enumeration && k < attribute->enumeration->constants.count;
             k++) {
            const EnumConstant *constant = &attribute->enumeration->constants.at[k];
            add_change(arena, changes,
                       (Change){"VALUE", constant->name.text, constant->releases, attribute->slot,
                                constant->value});
        }
    }
}

bool table_has_history(Arena *arena, const OpTable *table)
{
    ChangeList changes = {0};
    bool dated = table->oldest || table->newest || table->skip_since;
    for (size_t i = 0; i < table->types.count; i++)
        dated |= releases_are_limited(table->types.at[i].releases);
    for (size_t i = 0; i < table->ops.count; i++) {
        dated |= releases_are_limited(table->ops.at[i].releases);
        add_changes(arena, &changes, &table->ops.at[i]);
    }
    return dated || changes.count > 0;
}

static const char *release_code(Arena *arena, uint32_t release)
{
    return release ? arena_format(arena, "SOLDER_RELEASE(%s)", release_arguments(arena, release))
                   : "0";
}

static const char *releases_code(Arena *arena, Releases releases)
{
    return arena_format(arena, "{%s, %s}", release_code(arena, releases.since),
                        release_code(arena, releases.until));
}

static ChangeList emit_op_histories(Writer *writer, const OpTable *table, const char *prefix)
{
    ChangeList changes = {0};
    write_open(writer, "static const solder_op_history %s_op_histories[] = {", prefix);
    write_line(writer, "/* releases, known slots, its first change, how many */");
    for (size_t i = 0; i < table->ops.count; i++) {
        const Op *op = &table->ops.at[i];
        const size_t first = changes.count;
        uint32_t slots = op->ignored_slots;
        for (size_t k = 0; k < op->attributes.count; k++)
            slots |= 1U << op->attributes.at[k].slot;
        add_changes(writer->arena, &changes, op);
        write_line(writer, "{%s, 0x%" PRIx32 "U, %zu, %zu}, /* %s */",
                   releases_code(writer->arena, op->releases), slots, first, changes.count - first,
                   op->name.text);
    }
    write_close(writer, "};");
    write_gap(writer);
    return changes;
}

/* An op that every release has, with all its operands, needs no row. The first gets one anyway,
 * since C has no empty initializer. */
static ChangeList emit_dated_ops(Writer *writer, const OpTable *table, const char *prefix)
{
    Arena *arena = writer->arena;
    ChangeList changes = {0};
    write_open(writer, "static const solder_op_history %s_op_histories[%zu] = {", prefix,
               table->ops.count);
    write_line(writer, "/* releases, slots (not used), its first change, how many */");
    for (const Op *op = table->ops.at; op < table->ops.at + table->ops.count; op++) {
        const size_t first = changes.count;
        add_operand_changes(arena, &changes, op);
        if (op == table->ops.at || releases_are_limited(op->releases) || changes.count > first)
            write_line(writer, "[%s - SOLDER_OP_FIRST] = {%s, 0, %zu, %zu},",
                       op_constant(arena, prefix, op), releases_code(arena, op->releases), first,
                       changes.count - first);
    }
    write_close(writer, "};");
    write_gap(writer);
    return changes;
}

static void emit_changes(Writer *writer, const ChangeList *changes, const char *prefix)
{
    write_open(writer, "static const solder_change %s_op_changes[] = {", prefix);
    write_line(writer, "/* kind, name, releases, slot or operand, bits */");
    for (size_t i = 0; i < changes->count; i++) {
        const Change *change = &changes->at[i];
        write_line(writer, "{SOLDER_CHANGE_%s, \"%s\", %s, %u, %" PRId32 "},", change->kind,
                   change->name, releases_code(writer->arena, change->releases), change->slot,
                   change->bits);
    }
    write_close(writer, "};");
    write_gap(writer);
}

static void emit_type_releases(Writer *writer, const OpTable *table, const char *prefix)
{
    write_open(writer, "static const solder_releases %s_type_releases[] = {", prefix);
    for (size_t i = 0; i < table->types.count; i++)
        write_line(writer, "%s, /* %s */",
                   releases_code(writer->arena, table->types.at[i].releases),
                   table->types.at[i].name.text);
    write_close(writer, "};");
    write_gap(writer);
}

void emit_history(Writer *writer, const OpTable *table, const char *prefix, HistoryDetail detail)
{
    Arena *arena = writer->arena;
    const bool is_whole = detail == WHOLE_HISTORY;
    const ChangeList changes =
        is_whole ? emit_op_histories(writer, table, prefix) : emit_dated_ops(writer, table, prefix);
    if (changes.count > 0)
        emit_changes(writer, &changes, prefix);
    if (is_whole)
        emit_type_releases(writer, table, prefix);
    write_open(writer, "static const solder_history %s_dialect_history = {", prefix);
    write_line(writer, "sizeof(solder_history), %s /* oldest */, %s /* newest */,",
               release_code(arena, table->oldest), release_code(arena, table->newest));
    write_line(writer, "%s /* skip_since */, %s_op_histories, %s, %s,",
               release_code(arena, table->skip_since), prefix,
               is_whole ? arena_format(arena, "%s_type_releases", prefix) : "NULL",
               changes.count > 0 ? arena_format(arena, "%s_op_changes", prefix) : "NULL");
    write_close(writer, "};");
    write_gap(writer);
}
