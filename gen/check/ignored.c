/* Nothing is ignored by accident: a variant's kernels learn all that the covered nodes depend on.
 */
#include "gen/check/checker.h"

static bool is_read(const Variant *variant, const Value *value)
{
    for (size_t i = 0; i < variant->commands.count; i++)
        if (command_reads(variant->commands.at[i], value))
            return true;
    return false;
}

static bool variant_generates(const Variant *variant)
{
    for (size_t i = 0; i < variant->commands.count; i++)
        if (variant->commands.at[i]->generated)
            return true;
    return false;
}

static void note_variant(Checker *c, const Variant *variant)
{
    if (c->rule->variants.count > 1)
        report_note(c->diagnostics, variant->commands.at[variant->commands.count - 1]->span,
                    "each variant must do so, and this one does not");
}

static void check_supplied(Checker *c, const Variant *variant, const Value *value, bool *seen)
{
    if (!value || seen[value->index] || value_is_covered(value) || is_read(variant, value))
        return;
    seen[value->index] = true;
    if (value_passes_through(value)) {
        for (size_t i = 0; i < value->operands.count; i++)
            check_supplied(c, variant, value->operands.at[i].value, seen);
        return;
    }
    report_error(c->diagnostics, value->span, "the operand '%s' is never passed to the kernel",
                 value->named ? value->name : span_text(c->arena, value->span));
    if (value->named)
        report_note(c->diagnostics, NOWHERE, "bind it: in %s", value->name);
    else
        report_note(c->diagnostics, NOWHERE, "give it a name in the rule, and bind that with 'in'");
    note_variant(c, variant);
}

static void check_operands_supplied(Checker *c, const Variant *variant, const Value *step,
                                    bool *seen)
{
    for (size_t i = 0; i < step->operands.count; i++)
        for (size_t k = 0; k < step->ops.count; k++)
            if (!step->ops.at[k]->operands.at[i].destination)
                check_supplied(c, variant, step->operands.at[i].value, seen);
}

/* The name by which the rule can speak of a step, or NULL. */
static const char *spoken_name(const Value *step)
{
    while (!step->named && step->uses.count == 1 && step->uses.at[0].user->kind == VALUE_EITHER)
        step = step->uses.at[0].user;
    return step->named ? step->name : NULL;
}

/* "x, " or "x, ..., ": enough of a step's operands to show where an attribute goes. */
static const char *sketch_operands(Checker *c, const Value *step)
{
    if (step->operands.count == 0)
        return "";
    const Value *first = step->operands.at[0].value;
    if (!first || !first->named)
        return "..., ";
    return arena_format(c->arena, "%s, %s", first->name, step->operands.count > 1 ? "..., " : "");
}

static void advise(Checker *c, const Value *step, const char *field)
{
    const char *name = spoken_name(step);
    report_note(c->diagnostics, NOWHERE,
                "%spass it to the kernel (%s = %s.%s), or waive it with %s(%s%s = _)",
                name ? "" : "name the step and ", field, name ? name : "NAME", field,
                value_op_names(c->arena, step), sketch_operands(c, step), field);
}

static void check_attributes(Checker *c, const Variant *variant, const Value *step, const Op *op)
{
    for (size_t i = 0; i < op->attributes.count; i++) {
        const char *name = op->attributes.at[i].name.text;
        if (op->attributes.at[i].has_default || variant_mentions(variant, step, name))
            continue;
        const Span span = {step->span.source, step->span.start,
                           step->ops.count > 1
                               ? step->span.end
                               : step->span.start + (uint32_t)strlen(op->name.text)};
        report_error(c->diagnostics, span, "%s has an attribute '%s' that this rule never uses",
                     op->name.text, name);
        advise(c, step, name);
        note_variant(c, variant);
    }
}

static void check_step(Checker *c, const Variant *variant, const Value *step)
{
    for (size_t i = 0; i < step->ops.count; i++)
        check_attributes(c, variant, step, step->ops.at[i]);
    if (step->ops.count > 1 && !variant_mentions(variant, step, "op")) {
        report_error(c->diagnostics, step->span, "the kernel is never told which of %s matched",
                     value_op_names(c->arena, step));
        advise(c, step, "op");
        note_variant(c, variant);
    }
}

static void check_presence_told(Checker *c, const Variant *variant)
{
    const Value *step = find_untold_step(c, variant);
    if (!step)
        return;
    const char *name = spoken_name(step);
    report_error(c->diagnostics, step->span, "the kernel is never told whether this %s matched",
                 value_op_names(c->arena, step));
    report_note(c->diagnostics, NOWHERE, "%spass has(%s) as a scalar",
                name ? "" : "name the step and ", name ? name : "NAME");
    note_variant(c, variant);
}

/* It is not enough that another command of the variant reads what a generated kernel needs. */
static void check_generated_supplied(Checker *c, const Variant *variant, Command *command)
{
    Variant alone = {.span = variant->span, .commands = {&command, 1}};
    bool *seen = arena_alloc(c->arena, c->rule->values.count, sizeof *seen);
    for (size_t i = 0; i < command->steps.count; i++)
        check_operands_supplied(c, &alone, command->steps.at[i], seen);
}

/* A step that has been reported may have no op, or more operands than its op. */
static bool may_read(const Value *value, size_t operand)
{
    for (size_t i = 0; i < value->ops.count; i++) {
        const Op *op = value->ops.at[i];
        if (operand < op->operands.count && !op->operands.at[operand].destination)
            return true;
    }
    return value->kind != VALUE_NODE;
}

/* Something beneath a value, that the rule does not compute and that no command so far reads. */
static const Value *find_unread(const Variant *so_far, const Value *value, bool *seen)
{
    if (!value || seen[value->index] || is_read(so_far, value))
        return NULL;
    seen[value->index] = true;
    if (!value_is_covered(value) && !value_passes_through(value))
        return value;
    const Value *unread = NULL;
    for (size_t i = 0; i < value->operands.count; i++)
        if (!unread && may_read(value, i))
            unread = find_unread(so_far, value->operands.at[i].value, seen);
    return unread;
}

static void check_stored_in_time(Checker *c, const Variant *variant, size_t index)
{
    const Variant so_far = {.commands = {variant->commands.at, index + 1}};
    const Command *command = variant->commands.at[index];
    bool *seen = arena_alloc(c->arena, c->rule->values.count, sizeof *seen);
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Binding *binding = &command->bindings.at[i];
        const Value *unread = binding->out ? find_unread(&so_far, binding->value, seen) : NULL;
        if (!unread)
            continue;
        report_error(c->diagnostics, binding->span,
                     "cannot store '%s' yet: it depends on '%s', which only a later command reads",
                     binding->value->name, unread->name);
        report_note(c->diagnostics, NOWHERE, "bind that here too, or store '%s' later",
                    binding->value->name);
    }
}

void check_nothing_ignored(Checker *c, const Variant *variant)
{
    const Rule *rule = c->rule;
    const size_t errors = c->diagnostics->errors;
    /* A faulty argument may be the very one that would be missed. */
    if (c->misbound || (variant_generates(variant) && report_unstored_result(c, variant)))
        return;
    bool *seen = arena_alloc(c->arena, rule->values.count, sizeof *seen);
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (!value_is_covered(value))
            continue;
        check_step(c, variant, value);
        check_operands_supplied(c, variant, value, seen);
    }
    check_presence_told(c, variant);
    for (size_t i = 0; i < variant->commands.count; i++)
        check_generated_supplied(c, variant, variant->commands.at[i]);
    const bool all_supplied = c->diagnostics->errors == errors;
    for (size_t i = 0; i + 1 < variant->commands.count && all_supplied; i++)
        check_stored_in_time(c, variant, i);
}
