#include "gen/match/emit/dialect.h"

#include "gen/match/emit/history.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char *constant(Arena *arena, const char *prefix, const char *kind, const char *name)
{
    char *text = arena_format(arena, "%s_%s_%s", prefix, kind, name);
    for (char *c = text; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return text;
}

const char *op_constant(Arena *arena, const char *prefix, const Op *op)
{
    return constant(arena, prefix, "op", op->name.text);
}

const char *type_constant(Arena *arena, const char *prefix, const TensorType *type)
{
    return constant(arena, prefix, "type", type->name.text);
}

void emit_dialect_enums(Writer *writer, const OpTable *table, const char *prefix)
{
    write_gap(writer);
    write_line(writer, "/* The %s op table: values of solder_op, then of solder_type. */",
               table->name.text);
    write_line(writer, "extern const solder_dialect %s_dialect;", prefix);
    write_gap(writer);
    write_open(writer, "enum {");
    for (size_t i = 0; i < table->ops.count; i++)
        write_line(writer, "%s%s,", op_constant(writer->arena, prefix, &table->ops.at[i]),
                   i == 0 ? " = SOLDER_OP_FIRST" : "");
    write_close(writer, "};");
    write_gap(writer);
    write_open(writer, "enum {");
    for (size_t i = 0; i < table->types.count; i++)
        write_line(writer, "%s,", type_constant(writer->arena, prefix, &table->types.at[i]));
    write_close(writer, "};");
    write_gap(writer);
}

/* The first op whose operands have the same names. */
static const Op *first_alike(const OpTable *table, const Op *op)
{
    for (const Op *other = table->ops.at;; other++) {
        bool alike = other->operands.count == op->operands.count;
        for (size_t i = 0; alike && i < op->operands.count; i++)
            alike = strcmp(other->operands.at[i].name.text, op->operands.at[i].name.text) == 0;
        if (alike)
            return other;
    }
}

static void emit_operand_names(Writer *writer, const Op *op, const char *prefix)
{
    Writer names = {.arena = writer->arena};
    for (size_t i = 0; i < op->operands.count; i++)
        write_raw(&names, arena_format(writer->arena, "\"%s\", ", op->operands.at[i].name.text));
    write_line(writer, "static const char *const %s_operands_like_%s[] = {%sNULL};", prefix,
               op->name.text, writer_text(&names));
}

static const char *op_flags(const Op *op)
{
    if (op->kind == OP_OPAQUE)
        return "SOLDER_OP_IS_OPAQUE";
    if (op->kind != OP_COMPUTES)
        return "SOLDER_OP_IS_VIEW";
    return op->partial ? "SOLDER_OP_IS_PARTIAL" : "0";
}

static const char *with_operand(Arena *arena, const char *mask, size_t operand)
{
    return *mask == '0' ? arena_format(arena, "1U << %zu", operand)
                        : arena_format(arena, "%s | 1U << %zu", mask, operand);
}

static void emit_op(Writer *writer, const OpTable *table, const Op *op, const char *prefix,
                    bool precedes_history)
{
    const char *optional = "0";
    const char *destination = "0";
    const char *written = "0";
    for (size_t i = 0; i < op->operands.count; i++) {
        if (op->operands.at[i].optional)
            optional = with_operand(writer->arena, optional, i);
        if (op->operands.at[i].destination)
            destination = with_operand(writer->arena, destination, i);
        if (op->operands.at[i].written)
            written = with_operand(writer->arena, written, i);
    }
    write_line(writer, "{\"%s\", %s%s, %zu, %s_operands_like_%s, %s, %s, %s},", op->name.text,
               op_flags(op), precedes_history ? " | SOLDER_OP_PRECEDES_HISTORY" : "",
               op->operands.count, prefix, first_alike(table, op)->name.text, optional, destination,
               written);
}

static void emit_types(Writer *writer, const OpTable *table, const char *prefix)
{
    write_open(writer, "static const solder_type_info %s_dialect_types[] = {", prefix);
    write_line(writer, "/* name, elements in a block, its bytes */");
    for (size_t i = 0; i < table->types.count; i++) {
        const TensorType *type = &table->types.at[i];
        write_line(writer, "{\"%s\", %" PRId64 ", %" PRId64 "},", type->name.text,
                   type->block_elements, type->block_bytes);
    }
    write_close(writer, "};");
}

static void emit_definition(Writer *writer, const OpTable *table, const char *prefix,
                            HistoryDetail detail)
{
    write_gap(writer);
    for (size_t i = 0; i < table->ops.count; i++)
        if (first_alike(table, &table->ops.at[i]) == &table->ops.at[i])
            emit_operand_names(writer, &table->ops.at[i], prefix);
    write_gap(writer);
    const bool has_history = table_has_history(writer->arena, table);
    if (has_history)
        emit_history(writer, table, prefix, detail);
    write_open(writer, "static const solder_op_info %s_dialect_ops[] = {", prefix);
    write_line(writer,
               "/* name, flags, operands, and which are optional; destinations; written */");
    for (size_t i = 0; i < table->ops.count; i++)
        emit_op(writer, table, &table->ops.at[i], prefix, has_history && i + 1 == table->ops.count);
    if (has_history)
        write_line(writer, "{(const char *)&%s_dialect_history, 0, 0, NULL, 0, 0, 0},", prefix);
    write_close(writer, "};");
    write_gap(writer);
    emit_types(writer, table, prefix);
    write_gap(writer);
    write_open(writer, "const solder_dialect %s_dialect = {", prefix);
    write_line(writer, "\"%s\", SOLDER_RELEASE(%s), %s_dialect_ops, %zu, %s_dialect_types, %zu,",
               table->name.text, release_arguments(writer->arena, table->release), prefix,
               table->ops.count, prefix, table->types.count);
    write_close(writer, "};");
    write_gap(writer);
}

void emit_dialect(Writer *writer, const OpTable *table, const char *prefix)
{
    emit_definition(writer, table, prefix, WHOLE_HISTORY);
}

void emit_backend_dialect(Writer *writer, const OpTable *table, const char *prefix)
{
    emit_definition(writer, table, prefix, OPS_AND_OPERANDS);
}
