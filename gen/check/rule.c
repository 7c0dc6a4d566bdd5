#include "gen/check/rule.h"

#include <string.h>

bool value_is_covered(const Value *value)
{
    return (value->kind == VALUE_NODE || value->kind == VALUE_CHAIN) && !value->context;
}

bool value_may_be_absent(const Value *value)
{
    return value->present != ALWAYS || value->nullable;
}

const Attribute *value_find_attribute(const Value *value, const char *name)
{
    for (size_t i = 0; i < value->ops.count; i++) {
        const Attribute *attribute = op_find_attribute(value->ops.at[i], name);
        if (attribute)
            return attribute;
    }
    return NULL;
}

const char *value_op_names(Arena *arena, const Value *value)
{
    const char *names = value->ops.at[0]->name.text;
    for (size_t i = 1; i < value->ops.count; i++)
        names = arena_format(arena, "%s|%s", names, value->ops.at[i]->name.text);
    return names;
}

Truth use_presence(Logic *logic, Use use)
{
    const Value *user = use.user;
    if (user->kind != VALUE_EITHER)
        return user->present;
    const Truth taken = use.operand == 1 ? user->second : logic_not(logic, user->second);
    return logic_and(logic, user->present, taken);
}

const Value *value_beneath_views(const Value *value)
{
    while (value->kind == VALUE_VIEW || value->kind == VALUE_VIEWS)
        value = value->operands.at[0].value;
    return value;
}

const Value *chain_list(const Value *chain)
{
    return chain->window == WINDOW_SLICE ? NULL : chain->operands.at[1].value;
}

Truth region_presence(const Region *region)
{
    return region ? region->present : ALWAYS;
}

bool variant_mentions(const Variant *variant, const Value *value, const char *field)
{
    for (size_t i = 0; i < variant->mentions.count; i++) {
        const Mention *mention = &variant->mentions.at[i];
        if (mention->value == value && strcmp(mention->field, field) == 0)
            return true;
    }
    return false;
}

bool operand_may_repeat(const Op *op, size_t operand)
{
    if (op->commutes && operand < 2)
        return op->operands.at[0].broadcast || op->operands.at[1].broadcast;
    return op->operands.at[operand].broadcast;
}

void report_entangled(Diagnostics *diagnostics, const Rule *rule)
{
    report_error(diagnostics, rule->syntax->name.span,
                 "the optional parts of rule '%s' depend on each other in too many ways",
                 rule->syntax->name.text);
    report_note(diagnostics, NOWHERE, "split it into several rules");
}

bool value_passes_through(const Value *value)
{
    return value->kind == VALUE_VIEW || value->kind == VALUE_VIEWS || value->kind == VALUE_EITHER;
}

const TensorType *table_default_type(const OpTable *table)
{
    const TensorType *f32 = table_find_type(table, "f32");
    return f32 ? f32 : &table->types.at[0];
}

bool command_reads(const Command *command, const Value *value)
{
    for (size_t i = 0; i < command->bindings.count; i++)
        if (command->bindings.at[i].value == value && !command->bindings.at[i].out)
            return true;
    return false;
}

bool value_ends_region(const Value *value)
{
    for (size_t i = 0; i < value->uses.count; i++)
        if (value->uses.at[i].user->region == value->region)
            return false;
    return true;
}

bool value_commutes(const Value *step, const Op *op)
{
    return op->commutes && !step->as_written;
}

const TensorType *value_default_type(const OpTable *table, const Value *step)
{
    const TensorType *fixed = NULL;
    for (size_t i = 0; i < step->ops.count; i++) {
        const Term *term = step->ops.at[i]->type;
        const TensorType *type =
            term && term->kind == TERM_CONSTANT ? table_find_type(table, term->text) : NULL;
        if (!type || (fixed && fixed != type))
            return table_default_type(table);
        fixed = type;
    }
    return fixed ? fixed : table_default_type(table);
}
