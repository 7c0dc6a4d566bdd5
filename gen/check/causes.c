/* Slips that would be reported as their consequences, such as an unused attribute. */
#include "gen/check/checker.h"

/* Whether any command of a block has an argument of this name. */
static bool is_bound(const Block *block, const char *name)
{
    for (size_t i = 0; i < block->count; i++) {
        const Statement *statement = block->at[i];
        for (size_t k = 0; k < statement->arguments.count; k++)
            if (same_text(statement->arguments.at[k].name.text, name))
                return true;
        if (is_bound(&statement->body, name) || is_bound(&statement->otherwise, name))
            return true;
    }
    return false;
}

static bool is_never_bound(const Checker *c, const Value *value)
{
    for (size_t i = 0; i < c->scope->entries.count; i++) {
        const ScopeEntry entry = c->scope->entries.at[i];
        if (entry.symbol->value && resolve(entry.symbol->value) == value &&
            is_bound(&c->rule->syntax->body, entry.name))
            return false;
    }
    return value->named;
}

static bool is_read_by_a_node(const Value *value)
{
    for (size_t i = 0; i < value->uses.count; i++) {
        const Use use = value->uses.at[i];
        if (value_is_covered(use.user) && use.user->kind == VALUE_NODE && use.user->ops.count > 0 &&
            !use.user->ops.at[0]->operands.at[use.operand].destination)
            return true;
    }
    return false;
}

static bool depends_on(const Value *value, const Value *operand, bool *seen)
{
    if (!value || value == operand || seen[value->index])
        return value == operand;
    seen[value->index] = true;
    for (size_t i = 0; i < value->operands.count; i++)
        if (depends_on(value->operands.at[i].value, operand, seen))
            return true;
    return false;
}

/* A step that nothing uses, and that the operand could have stood for. */
static const Value *find_idle_step(Checker *c, const Value *operand)
{
    const ValueList *values = &c->rule->values;
    for (size_t i = 0; i < values->count; i++) {
        const Value *step = values->at[i];
        if (step->uses.count == 0 && step->kind != VALUE_FREE && !step->context &&
            is_never_bound(c, step) &&
            !depends_on(step, operand, arena_alloc(c->arena, values->count, sizeof(bool))))
            return step;
    }
    return NULL;
}

bool report_misspelt_step(Checker *c)
{
    for (size_t i = 0; i < c->rule->values.count; i++) {
        const Value *operand = c->rule->values.at[i];
        const bool is_stray =
            operand->kind == VALUE_FREE && is_read_by_a_node(operand) && is_never_bound(c, operand);
        const Value *meant = is_stray ? find_idle_step(c, operand) : NULL;
        if (!meant)
            continue;
        report_error(c->diagnostics, operand->span,
                     "no step is named '%s', and no kernel takes it as an operand", operand->name);
        report_note(c->diagnostics, meant->span, "did you mean '%s', which nothing uses?",
                    meant->name);
        return true;
    }
    return false;
}

static bool is_computed(const Variant *variant, const Value *step)
{
    for (size_t i = 0; i < variant->commands.count; i++) {
        const Command *command = variant->commands.at[i];
        for (size_t k = 0; k < command->steps.count; k++)
            if (command->steps.at[k] == step)
                return true;
        if (!command->generated)
            return true;
    }
    return false;
}

static bool stores_nothing(const Command *command)
{
    for (size_t i = 0; i < command->bindings.count; i++)
        if (command->bindings.at[i].out)
            return false;
    return true;
}

/* A step may be dead, which only `solder check` finds, if the rule has no other fault for that. */
static bool would_be_reported(const Variant *variant, const Value *step)
{
    bool reported = step->ops.count > 1 && !variant_mentions(variant, step, "op");
    for (size_t i = 0; i < step->ops.count; i++)
        for (size_t k = 0; k < step->ops.at[i]->attributes.count; k++) {
            const Attribute *attribute = &step->ops.at[i]->attributes.at[k];
            reported |=
                !attribute->has_default && !variant_mentions(variant, step, attribute->name.text);
        }
    return reported;
}

static void report_never_stored(Checker *c, const Command *command, const Value *step)
{
    while (step->uses.count > 0)
        step = step->uses.at[0].user;
    report_error(c->diagnostics, command->span, "this kernel never stores the result '%s'",
                 step->name);
    report_note(c->diagnostics, NOWHERE, "%sbind it: out %s", step->named ? "" : "name it and ",
                step->named ? step->name : "NAME");
}

bool report_unstored_result(Checker *c, const Variant *variant)
{
    const Command *idle = NULL;
    for (size_t i = 0; i < variant->commands.count; i++)
        if (variant->commands.at[i]->generated && stores_nothing(variant->commands.at[i]))
            idle = variant->commands.at[i];
    for (size_t i = c->rule->values.count; i-- > 0;) {
        const Value *step = c->rule->values.at[i];
        if (value_is_covered(step) && !is_computed(variant, step) &&
            (idle || would_be_reported(variant, step))) {
            report_never_stored(c, idle ? idle : variant->commands.at[variant->commands.count - 1],
                                step);
            return true;
        }
    }
    if (idle) {
        report_error(c->diagnostics, idle->span, "this kernel stores nothing");
        report_note(c->diagnostics, NOWHERE, "bind a result with 'out'");
    } else if (variant->commands.count == 1 && stores_nothing(variant->commands.at[0])) {
        report_warning(
            c->diagnostics, variant->commands.at[0]->span,
            "this kernel stores nothing, so the rule fires only where nothing reads its results");
        report_note(c->diagnostics, NOWHERE, "bind a result with 'out'");
    }
    return idle != NULL;
}
