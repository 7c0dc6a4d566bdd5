/* What a rule says of its values' shapes and types, whichever way it matches. */
#include "gen/kernel/composer.h"

const Binding *find_input(const Composer *c, const Value *value)
{
    for (size_t i = 0; i < c->command->bindings.count; i++) {
        const Binding *binding = &c->command->bindings.at[i];
        if (!binding->out && binding->value == value)
            return binding;
    }
    for (size_t i = 0; i < c->whole->products.count; i++)
        if (c->whole->products.at[i].step == value)
            return &c->temporaries[i + 1];
    return NULL;
}

int find_temporary(const Composer *c, const Binding *binding)
{
    for (size_t slot = 0; slot < c->whole->shapes.count; slot++)
        if (binding == &c->temporaries[slot])
            return (int)slot;
    return -1;
}

const Value *step_operand(const Value *step, size_t operand)
{
    return operand < step->operands.count ? step->operands.at[operand].value : NULL;
}

bool op_yields_rows(const Op *op)
{
    return op->ne && formula_reduces(op->formula);
}

bool op_takes_halves(const Value *step, const Op *op)
{
    const Value *second = step_operand(step, 1);
    return op->split && (!second || step->operands.at[1].optional);
}

bool step_has_parts(const Value *value)
{
    bool found = false;
    for (size_t i = 0; i < value->ops.count; i++)
        found |= op_joins(value->ops.at[i]) || op_groups(value->ops.at[i]);
    return found;
}

bool view_rearranges(const Value *value)
{
    if (value->kind != VALUE_VIEW || value->window == WINDOW_FLAT)
        return false;
    bool found = value->window == WINDOW_SLICE;
    for (size_t i = 0; i < value->ops.count; i++)
        found |= value->ops.at[i]->axes || value->ops.at[i]->kind != OP_FIXED_VIEW;
    return found;
}

/* A side of a choice may be there for another reason. */
int find_telling_side(const Composer *c, const Value *either)
{
    Logic *logic = c->rule->logic;
    for (int side = 0; side < 2; side++) {
        const Truth there = step_operand(either, (size_t)side)->present;
        const Truth chosen = side == 1 ? either->second : logic_not(logic, either->second);
        if (logic_implies(logic, logic_and(logic, either->present, there), chosen))
            return side;
    }
    return -1;
}

/* Whether `stop` holds for a value, or for one that shows through its views and choices. */
static bool any_beneath(const Composer *c, const Value *value, bool *seen,
                        bool (*stop)(const Composer *c, const Value *value))
{
    if (seen[value->index])
        return false;
    seen[value->index] = true;
    if (stop(c, value))
        return true;
    if (!value_passes_through(value) || find_input(c, value))
        return false;
    for (size_t i = 0; i < value->operands.count; i++)
        if (any_beneath(c, step_operand(value, i), seen, stop))
            return true;
    return false;
}

bool *new_marks(const Composer *c)
{
    return arena_alloc(c->arena, c->rule->values.count, sizeof(bool));
}

/* Whether a test holds for a binding of the value, in any command of the rule. */
static bool any_binding(const Composer *c, const Value *value, bool (*test)(const Binding *))
{
    for (size_t i = 0; i < c->rule->variants.count; i++) {
        const Variant *variant = c->rule->variants.at[i];
        for (size_t k = 0; k < variant->commands.count; k++)
            for (size_t n = 0; n < variant->commands.at[k]->bindings.count; n++) {
                const Binding *binding = &variant->commands.at[k]->bindings.at[n];
                if (binding->value == value && test(binding))
                    return true;
            }
    }
    return false;
}

static bool allows_broadcast(const Binding *binding)
{
    return binding->broadcast != 0;
}

static bool is_broadcast(const Composer *c, const Value *value)
{
    const Binding *input = find_input(c, value);
    return input ? input->broadcast != 0 : any_binding(c, value, allows_broadcast);
}

bool operand_repeats(const Composer *c, const Value *step, const Op *op, size_t operand)
{
    if (operand_may_repeat(op, operand))
        return step->operands.at[operand].broadcast != 0 ||
               any_beneath(c, step_operand(step, operand), new_marks(c), is_broadcast);
    if (operand == 0)
        return op->ne && !op_yields_rows(op);
    return !(op->split && operand == 1);
}

static bool reads_in_order(const Composer *c, const Value *step, const Op *op, size_t operand)
{
    return !op_yields_rows(op) && !(operand < 2 && op_takes_halves(step, op)) &&
           !operand_repeats(c, step, op, operand);
}

bool ops_read_alike(const Composer *c, const Value *step)
{
    bool alike = true;
    for (size_t i = 1; i < step->ops.count; i++) {
        const Op *first = step->ops.at[0], *op = step->ops.at[i];
        alike &= op_yields_rows(op) == op_yields_rows(first);
        for (size_t k = 0; k < step->operands.count; k++)
            alike &= !step_operand(step, k) ||
                     reads_in_order(c, step, op, k) == reads_in_order(c, step, first, k);
    }
    return alike;
}

/* The operand whose shape the result of a step has, or NULL. */
static const Value *shape_giver(const Composer *c, const Value *step, const Op *op)
{
    if (op->ne || op->row || op_joins(op) || op->in_order || op_takes_halves(step, op) ||
        step->window == WINDOW_SLICE || !step_operand(step, 0))
        return NULL;
    if (!operand_repeats(c, step, op, 0))
        return step_operand(step, 0);
    const bool second =
        step->kind == VALUE_NODE && op->commutes && !operand_repeats(c, step, op, 1);
    return second ? step_operand(step, 1) : NULL;
}

static bool is_computed(const Composer *c, const Value *value)
{
    for (size_t i = 0; i < c->command->steps.count; i++)
        if (c->command->steps.at[i] == value)
            return true;
    return false;
}

static const Value *origin_of_step(const Composer *c, const Value *step)
{
    const Value *giver = shape_giver(c, step, step->ops.at[0]);
    for (size_t i = 1; i < step->ops.count; i++)
        giver = shape_giver(c, step, step->ops.at[i]) == giver ? giver : NULL;
    return giver ? c->origins[giver->index] : step;
}

static const Value *find_origin(const Composer *c, const Value *value)
{
    if (is_computed(c, value))
        return origin_of_step(c, value);
    if (value->kind != VALUE_EITHER || find_input(c, value))
        return value;
    const Value *first = c->origins[step_operand(value, 0)->index];
    return first == c->origins[step_operand(value, 1)->index] ? first : value;
}

static bool step_is_per_row(const Composer *c, const Value *step, const Op *op)
{
    if (op_yields_rows(op))
        return true;
    const Value *giver = op->in_order ? step_operand(step, 0) : shape_giver(c, step, op);
    if (giver && c->per_row[giver->index])
        return true;
    const Value *second = giver && op->operands.count > 1 ? step_operand(step, 1) : NULL;
    return second && c->per_row[second->index] && !operand_repeats(c, step, op, 1);
}

static bool find_per_row(const Composer *c, const Value *value)
{
    const bool computed = is_computed(c, value);
    if (!computed &&
        (!value_passes_through(value) || find_input(c, value) || view_rearranges(value)))
        return false;
    const size_t count = computed ? value->ops.count : value->operands.count;
    for (size_t i = 0; i < count; i++)
        if (computed ? !step_is_per_row(c, value, value->ops.at[i])
                     : !c->per_row[step_operand(value, i)->index])
            return false;
    return true;
}

void study_shapes(Composer *c)
{
    const ValueList *values = &c->rule->values;
    c->origins = arena_alloc(c->arena, values->count, sizeof *c->origins);
    c->per_row = new_marks(c);
    for (size_t i = 0; i < values->count; i++) {
        c->origins[i] = find_origin(c, values->at[i]);
        c->per_row[i] = find_per_row(c, values->at[i]);
    }
}

static bool allows_narrow(const Binding *binding)
{
    return !binding->encoding && !binds_only_f32(binding);
}

/* What the rule says of a view's type, or of a choice's, it says of the step's. */
static bool type_is_free(const Composer *c, const Value *value, bool *seen)
{
    if (seen[value->index])
        return false;
    seen[value->index] = true;
    for (size_t i = 0; i < c->rule->variants.count; i++)
        if (variant_mentions(c->rule->variants.at[i], value, "type"))
            return true;
    for (size_t i = 0; i < value->uses.count; i++) {
        const Value *user = value->uses.at[i].user;
        if (value_passes_through(user) && type_is_free(c, user, seen))
            return true;
    }
    return any_binding(c, value, allows_narrow);
}

static bool is_narrow_step(const Composer *c, const Value *value)
{
    return is_computed(c, value) && type_is_free(c, value, new_marks(c));
}

bool may_be_narrow(const Composer *c, const Value *value)
{
    return any_beneath(c, value, new_marks(c), is_narrow_step);
}
