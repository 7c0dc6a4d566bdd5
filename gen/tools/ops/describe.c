#include "gen/tools/ops/describe.h"

#include "gen/tools/plan/phrases.h"

#include <string.h>

static const char *spell_releases(Arena *arena, Releases releases)
{
    const char *since = releases.since
                            ? arena_format(arena, ", since %s", release_text(arena, releases.since))
                            : "";
    return releases.until
               ? arena_format(arena, "%s, before %s", since, release_text(arena, releases.until))
               : since;
}

/* What a rule can do with it. */
static const char *op_use(const Op *op)
{
    bool writes = false;
    for (size_t i = 0; i < op->operands.count; i++)
        writes |= op->operands.at[i].written;
    return op_is_view(op)          ? "view"
           : op->kind == OP_OPAQUE ? "none"
           : writes                ? "context"
           : op->formula           ? "generate"
                                   : "emit";
}

void print_op_table(FILE *stream, Arena *arena, const OpTable *table)
{
    fprintf(stream, "%-8s  %-36s  %s\n", "use", "op", "attributes, with their defaults");
    for (const Op *op = table->ops.at; op && op < table->ops.at + table->ops.count; op++) {
        const char *list = NULL;
        for (size_t i = 0; i < op->attributes.count; i++) {
            const Attribute *attribute = &op->attributes.at[i];
            list = joined(arena, list, ", ", attribute->name.text);
            if (attribute->has_default)
                list = joined(arena, list, " = ",
                              attribute_phrase(arena, attribute, attribute->default_value));
        }
        fprintf(stream, list ? "%-8s  %-36s  %s\n" : "%-8s  %s%s\n", op_use(op),
                op_signature(arena, op), list ? list : "");
    }
}

const char *describe_attribute(Arena *arena, const Attribute *attribute)
{
    const char *type = NULL;
    for (size_t i = 0; attribute->enumeration && i < attribute->enumeration->constants.count; i++)
        type = joined(arena, type, "|", attribute->enumeration->constants.at[i].name.text);
    if (!type)
        type = attribute->is_float ? "f32" : "i32";
    const char *rest =
        attribute->has_default
            ? arena_format(arena, "default %s",
                           attribute_phrase(arena, attribute, attribute->default_value))
            : "no default";
    return arena_format(arena, "%s, %s%s", type, rest,
                        spell_releases(arena, attribute_releases(attribute)));
}

const char *doc_text(Arena *arena, const Item *item)
{
    const char *text = "";
    for (const char *line = span_text(arena, item->doc); *line;) {
        line += strspn(line, " \t/");
        const size_t length = strcspn(line, "\n");
        text = arena_format(arena, "%s%.*s\n", text, (int)length, line);
        line += length + (line[length] != '\0');
    }
    return text;
}

static const char *describe_operand(Arena *arena, const Operand *operand)
{
    const char *role = operand->destination ? "written, and not read"
                       : operand->written   ? "read and written"
                       : operand->broadcast ? "read, and repeated to the result's shape"
                                            : "read";
    return arena_format(arena, "%s%s%s", operand->optional ? "optional, " : "", role,
                        spell_releases(arena, operand->releases));
}

const char *describe_op(Arena *arena, const Op *op)
{
    const char *text =
        arena_format(arena, "%s%s%s\n%s", op_signature(arena, op), op->commutes ? ", commutes" : "",
                     spell_releases(arena, op->releases), doc_text(arena, op->syntax));
    for (size_t i = 0; i < op->operands.count; i++)
        text = arena_format(arena, "%s  operand    %s: %s\n", text, op->operands.at[i].name.text,
                            describe_operand(arena, &op->operands.at[i]));
    for (size_t i = 0; i < op->attributes.count; i++)
        text = arena_format(arena, "%s  attribute  %s: %s\n", text, op->attributes.at[i].name.text,
                            describe_attribute(arena, &op->attributes.at[i]));
    for (size_t i = 0; i < op->syntax->settings.count; i++) {
        const Setting *setting = &op->syntax->settings.at[i];
        if (setting->value && strcmp(setting->name.text, "formula") == 0)
            text = arena_format(arena, "%s  formula    %s\n", text,
                                span_text(arena, setting->value->span));
    }
    return arena_format(arena, "%s  use        %s\n", text, op_use(op));
}
