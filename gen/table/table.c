#include "gen/table/table.h"

#include <string.h>
#include <strings.h>

/* Returns the element of a LIST that has a name, or NULL. */
#define RETURN_NAMED(list, wanted)                       \
    do {                                                 \
        for (size_t i = 0; i < (list).count; i++)        \
            if (!strcmp((list).at[i].name.text, wanted)) \
                return &(list).at[i];                    \
        return NULL;                                     \
    } while (0)

bool op_is_view(const Op *op)
{
    return op->kind == OP_FIXED_VIEW || op->kind == OP_FREE_VIEW;
}

const Operand *op_into(const Op *op, uint32_t release)
{
    return releases_include(op->into_releases, release) ? op->into : NULL;
}

Releases attribute_releases(const Attribute *attribute)
{
    return (Releases){attribute->since, attribute->until};
}

bool is_recent(const OpTable *table, Releases releases)
{
    return releases.since > table->release;
}

bool formula_reduces(const Term *formula)
{
    return term_contains(formula, TERM_SUM) || term_contains(formula, TERM_MEAN) ||
           term_contains(formula, TERM_ROW_MAX) || term_contains(formula, TERM_IN_ROW);
}

const Term *find_reduction(const Term *term, const Term *unlike)
{
    const bool reduces = term->kind == TERM_SUM || term->kind == TERM_MEAN ||
                         term->kind == TERM_ROW_MAX || term->kind == TERM_IN_ROW;
    if (reduces && (!unlike || term->operands.count != unlike->operands.count ||
                    (term->operands.count > 1 &&
                     term->operands.at[1]->index != unlike->operands.at[1]->index)))
        return term;
    const Term *found = NULL;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = find_reduction(term->operands.at[i], unlike);
    return found;
}

static bool is_size_of_first_operand(const Term *size, size_t axis)
{
    if (size->kind == TERM_INDEX) {
        const Term *list = size->operands.at[0], *place = size->operands.at[1];
        if (list->kind != TERM_LIST || place->kind != TERM_CONSTANT ||
            (uint64_t)place->integer >= list->operands.count)
            return false;
        size = list->operands.at[place->integer];
    }
    return size->kind == TERM_NE && size->index == 0 && size->integer == (int64_t)axis;
}

bool op_keeps_sizes(const Op *op, size_t first_axis)
{
    bool keeps = op->ne && op->ne->kind == TERM_LIST && op->ne->operands.count == RANK;
    for (size_t axis = first_axis; keeps && axis < RANK; axis++)
        keeps = is_size_of_first_operand(op->ne->operands.at[axis], axis);
    return keeps;
}

bool op_is_product(const Op *op)
{
    return op->formula && op->formula->kind == TERM_DOT;
}

bool op_joins(const Op *op)
{
    return op->formula && op->formula->kind == TERM_JOIN;
}

const Attribute *op_groups(const Op *op)
{
    const Term *reduction = op->formula ? find_reduction(op->formula, NULL) : NULL;
    return reduction && reduction->operands.count > 1
               ? &op->attributes.at[reduction->operands.at[1]->index]
               : NULL;
}

const Op *table_find_op(const OpTable *table, const char *name)
{
    RETURN_NAMED(table->ops, name);
}

const TensorType *table_find_type(const OpTable *table, const char *name)
{
    RETURN_NAMED(table->types, name);
}

const Operand *op_find_operand(const Op *op, const char *name)
{
    RETURN_NAMED(op->operands, name);
}

const Attribute *op_find_attribute(const Op *op, const char *name)
{
    RETURN_NAMED(op->attributes, name);
}

const Trait *op_find_trait(const Op *op, const char *name)
{
    RETURN_NAMED(op->traits, name);
}

const EnumConstant *enum_find_constant(const Enum *enumeration, const char *name)
{
    RETURN_NAMED(enumeration->constants, name);
}

const Enum *table_find_enum(const OpTable *table, const char *name)
{
    for (size_t i = 0; i < table->enums.count; i++)
        if (!strcmp(table->enums.at[i]->name.text, name))
            return table->enums.at[i];
    return NULL;
}

const Enum *table_find_enum_of(const OpTable *table, const char *constant)
{
    for (size_t i = 0; i < table->enums.count; i++)
        if (enum_find_constant(table->enums.at[i], constant))
            return table->enums.at[i];
    return NULL;
}

void table_suggest_ops(const OpTable *table, Spelling *spelling)
{
    /* Users know the ops by the host's names, such as ggml_rms_norm, or by its enum's. */
    const size_t length = strlen(spelling->word), host = strlen(table->name.text);
    const bool has_prefix =
        strncasecmp(spelling->word, table->name.text, host) == 0 && spelling->word[host] == '_';
    for (size_t i = 0; i < table->ops.count; i++)
        spelling_consider(spelling, table->ops.at[i].name.text);
    for (size_t start = host + 1; has_prefix && start < length; start++)
        for (size_t i = 0; spelling->word[start - 1] == '_' && i < table->ops.count; i++)
            if (strcasecmp(spelling->word + start, table->ops.at[i].name.text) == 0) {
                *spelling = (Spelling){spelling->word, .best = table->ops.at[i].name.text};
                return;
            }
}

void table_suggest_types(const OpTable *table, Spelling *spelling)
{
    for (size_t i = 0; i < table->types.count; i++)
        spelling_consider(spelling, table->types.at[i].name.text);
}

const char *op_signature(Arena *arena, const Op *op)
{
    const char *text = "";
    for (size_t i = 0; i < op->operands.count; i++)
        text = arena_format(arena, "%s%s%s%s", text, i ? ", " : "", op->operands.at[i].name.text,
                            op->operands.at[i].optional ? "?" : "");
    return arena_format(arena, "%s(%s)", op->name.text, text);
}
