#include "gen/examples/claims.h"

#include "gen/examples/goals.h"
#include "gen/match/emit/dialect.h"

#include <string.h>

typedef struct {
    Writer *writer;
    const char *prefix;
    const OpTable *table;
    const Rule *rule;
    LIST(const Binding *) bindings; /* of tensors, in all variants */
} Claims;

static void list_bindings(Claims *c)
{
    for (size_t i = 0; i < c->rule->variants.count; i++)
        for (size_t k = 0; k < c->rule->variants.at[i]->commands.count; k++) {
            const Command *command = c->rule->variants.at[i]->commands.at[k];
            for (size_t b = 0; b < command->bindings.count; b++)
                if (command->bindings.at[b].value)
                    APPEND(c->writer->arena, &c->bindings, &command->bindings.at[b]);
        }
}

static bool takes(const Binding *binding, const TensorType *type)
{
    for (size_t i = 0; i < binding->types.count; i++)
        if (binding->types.at[i] == type)
            return true;
    return binding->types.count == 0;
}

static const char *type_list(const Claims *c, const bool *taken)
{
    Arena *arena = c->writer->arena;
    const char *list = "(const solder_type[]){";
    bool all = true;
    for (size_t i = 0; i < c->table->types.count; i++) {
        all &= taken[i];
        if (taken[i])
            list = arena_format(arena, "%s%s, ", list,
                                type_constant(arena, c->prefix, &c->table->types.at[i]));
    }
    return all ? "NULL" : arena_format(arena, "%sSOLDER_TYPE_UNKNOWN}", list);
}

/* Whether a generated kernel stores it in some of its types only at some sizes. */
static bool type_depends_on_sizes(const Rule *rule, const Binding *binding)
{
    for (size_t i = 0; i < rule->variants.count && binding->out; i++)
        for (size_t k = 0; k < rule->variants.at[i]->commands.count; k++) {
            const Command *command = rule->variants.at[i]->commands.at[k];
            for (size_t n = 0; n < command->assumptions.count; n++) {
                const Assumption *assumption = &command->assumptions.at[n];
                if (assumption->value == binding->value && !strcmp(assumption->field, "type") &&
                    term_contains(assumption->term, TERM_NE))
                    return true;
            }
        }
    return false;
}

/* Joins all the bindings that share the name of `first`, if it is the first of them. */
static void emit_binding(const Claims *c, size_t first)
{
    static const char *const layouts[] = {"CONTIGUOUS", "ROWS", "STRIDED"};
    const Binding *model = c->bindings.at[first];
    bool *taken = arena_alloc(c->writer->arena, c->table->types.count, sizeof *taken);
    Layout layout = model->layout;
    bool firm = !type_depends_on_sizes(c->rule, model);
    for (size_t i = 0; i < c->bindings.count; i++) {
        const Binding *binding = c->bindings.at[i];
        if (strcmp(binding->name, model->name) != 0)
            continue;
        if (i < first)
            return;
        for (size_t t = 0; t < c->table->types.count; t++) {
            const TensorType *type = &c->table->types.at[t];
            taken[t] |= takes(binding, type);
            firm &= takes(binding, type) == takes(model, type);
        }
        firm &= binding->layout == model->layout;
        layout = binding->layout > layout ? binding->layout : layout;
    }
    write_line(c->writer, "{\"%s\", %s, SOLDER_CLAIMS_%s, %s},", model->name, type_list(c, taken),
               layouts[layout], firm ? "true" : "false");
}

static bool is_mentioned(const Rule *rule, const Value *value, const char *field)
{
    for (size_t i = 0; i < rule->variants.count; i++)
        if (variant_mentions(rule->variants.at[i], value, field))
            return true;
    return false;
}

/* Whether the rule binds, or speaks of the type of, a value or anything that can stand for it. */
static bool has_own_type(const Claims *c, const Value *value, bool *seen)
{
    if (seen[value->index])
        return false;
    seen[value->index] = true;
    for (size_t i = 0; i < c->bindings.count; i++)
        if (c->bindings.at[i]->value == value)
            return true;
    for (size_t i = 0; i < value->uses.count; i++) {
        const Value *user = value->uses.at[i].user;
        if (user->kind != VALUE_NODE && user->kind != VALUE_CHAIN && has_own_type(c, user, seen))
            return true;
    }
    return is_mentioned(c->rule, value, "type");
}

static void emit_step(const Claims *c, const Value *step)
{
    Arena *arena = c->writer->arena;
    if (!has_own_type(c, step, arena_alloc(arena, c->rule->values.count, sizeof(bool))))
        write_line(c->writer,
                   "{\"%s\", (const solder_type[]){%s, SOLDER_TYPE_UNKNOWN}, "
                   "SOLDER_CLAIMS_STRIDED, true},",
                   step->name, type_constant(arena, c->prefix, value_default_type(c->table, step)));
}

static bool is_attribute(const Term *term, const Value *step, const char *name)
{
    return term->kind == TERM_ATTRIBUTE && term->value == step && !strcmp(term->text, name);
}

static bool variant_passes(const Variant *variant, const Value *step, const char *name)
{
    for (size_t i = 0; i < variant->commands.count; i++)
        for (size_t k = 0; k < variant->commands.at[i]->scalars.count; k++)
            if (is_attribute(variant->commands.at[i]->scalars.at[k].term, step, name))
                return true;
    return variant->commands.count == 0;
}

static bool is_passed(const Rule *rule, const Value *step, const char *name)
{
    for (size_t i = 0; i < rule->variants.count; i++)
        if (!variant_passes(rule->variants.at[i], step, name))
            return false;
    return true;
}

static bool is_fixed(const Rule *rule, const Value *step, const char *name)
{
    for (size_t i = 0; i < rule->conditions.count; i++) {
        const Condition *condition = &rule->conditions.at[i];
        const Term *term = condition->term;
        if (condition->region == step->region && term_applies(term, OPERATOR_EQUAL) &&
            is_attribute(term->operands.at[0], step, name) &&
            term->operands.at[1]->kind == TERM_CONSTANT)
            return true;
    }
    return false;
}

static void emit_params(const Claims *c, const Value *step, const Op *op)
{
    const char *constant = op_constant(c->writer->arena, c->prefix, op);
    uint32_t named = op->ignored_slots;
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const char *name = attribute->name.text;
        const bool passed = is_passed(c->rule, step, name);
        named |= 1U << attribute->slot;
        if (passed || !is_mentioned(c->rule, step, name) || is_fixed(c->rule, step, name))
            write_line(c->writer, "{\"%s\", \"%s\", %u, %s, %s, %s},", step->name, name,
                       attribute->slot, constant, attribute->is_float ? "true" : "false",
                       passed ? "true" : "false");
    }
    if (~named)
        write_line(c->writer, "{\"%s\", NULL, %d, %s, false, false},", step->name,
                   __builtin_ctz(~named), constant);
}

static bool is_plain_step(const Value *value)
{
    return value->kind == VALUE_NODE && value_is_covered(value);
}

static void open_list(Writer *writer, const char *field, const char *type)
{
    write_open(writer, ".%s = (const %s[]){", field, type);
}

static void close_list(Writer *writer)
{
    write_line(writer, "{0},");
    write_close(writer, "},");
}

void emit_claims(Writer *writer, const Generated *generated, size_t rule)
{
    const Program *program = generated->program;
    Claims c = {writer, generated->prefix, program->table, program->rules.at[rule], {0}};
    const ValueList *values = &c.rule->values;
    list_bindings(&c);

    write_gap(writer);
    write_open(writer, "static const solder_rule_claims claims_of_%s = {",
               c.rule->syntax->name.text);
    write_line(writer, ".file = %s,", c_string(writer->arena, c.rule->syntax->span.source->path));
    open_list(writer, "bindings", "solder_tensor_claim");
    for (size_t i = 0; i < c.bindings.count; i++)
        emit_binding(&c, i);
    close_list(writer);
    open_list(writer, "steps", "solder_tensor_claim");
    for (size_t i = 0; i < values->count; i++)
        if (is_plain_step(values->at[i]))
            emit_step(&c, values->at[i]);
    close_list(writer);
    open_list(writer, "params", "solder_param_claim");
    for (size_t i = 0; i < values->count; i++)
        for (size_t k = 0; is_plain_step(values->at[i]) && k < values->at[i]->ops.count; k++)
            emit_params(&c, values->at[i], values->at[i]->ops.at[k]);
    close_list(writer);
    open_list(writer, "goals", "solder_goal");
    emit_goals(writer, generated, rule);
    close_list(writer);
    open_list(writer, "sites", "solder_test_site");
    emit_test_sites(writer, generated, rule);
    close_list(writer);
    write_close(writer, "};");
}
