/* A view between two covered steps is seen by no kernel, so the rule must say what it is. */
#include "gen/tools/check/check.h"

static bool gives_shape(const Value *user, const Value *view)
{
    if (user == view || user->operands.count == 0)
        return user == view;
    const bool passes = step_keeps_shape(user) || user->kind == VALUE_EITHER;
    if (passes && user->operands.at[0].value && gives_shape(user->operands.at[0].value, view))
        return true;
    /* Neither side of a sum or a product is repeated unless the rule says so. */
    const bool pairs = user->kind == VALUE_NODE && user->ops.at[0]->commutes;
    return pairs && (user->operands.at[0].value == view || user->operands.at[1].value == view);
}

static bool measures(const Term *term, const Value *view)
{
    bool found = term->kind == TERM_NE && gives_shape(term->value, view);
    found |= (term->kind == TERM_NB || term->kind == TERM_BYTES) && term->value == view;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = measures(term->operands.at[i], view);
    return found;
}

static bool stands_for(const Value *bound, const Value *view)
{
    return bound == view ||
           (bound->kind == VALUE_EITHER && (stands_for(bound->operands.at[0].value, view) ||
                                            stands_for(bound->operands.at[1].value, view)));
}

/* A generated kernel copes with any view that it compiles. */
static bool knows_shape(const Command *command, const Value *view)
{
    bool knows = command->generated;
    for (size_t i = 0; i < command->bindings.count; i++)
        knows |= command->bindings.at[i].value && stands_for(command->bindings.at[i].value, view);
    for (size_t i = 0; i < command->scalars.count; i++)
        knows |= measures(command->scalars.at[i].term, view);
    return knows;
}

static bool is_constrained(const Rule *rule, const Value *view)
{
    for (size_t i = 0; i < rule->conditions.count; i++)
        if (measures(rule->conditions.at[i].term, view))
            return true;
    for (size_t v = 0; v < rule->variants.count; v++) {
        const Variant *variant = rule->variants.at[v];
        bool known = variant->commands.count == 0;
        for (size_t i = 0; i < variant->conditions.count; i++)
            known |= measures(variant->conditions.at[i], view);
        for (size_t i = 0; i < variant->commands.count; i++)
            known |= knows_shape(variant->commands.at[i], view);
        if (!known)
            return false;
    }
    return true;
}

static bool shows_covered(const Value *value)
{
    for (size_t i = 0; i < value->operands.count && value_passes_through(value); i++)
        if (shows_covered(value->operands.at[i].value))
            return true;
    return value_is_covered(value);
}

/* A view of a view has a shape of its own, so only the last before a step matters. A copy takes
 * elements in order, whatever their shape. */
static const Value *covered_reader(const Value *value)
{
    for (size_t i = 0; i < value->uses.count; i++) {
        const Value *user = value->uses.at[i].user;
        const Value *reader = user->kind == VALUE_EITHER ? covered_reader(user) : user;
        if (reader && value_is_covered(reader) && !reader->ops.at[0]->in_order)
            return reader;
    }
    return NULL;
}

static bool takes_any_shape(const Value *view)
{
    for (size_t i = 0; i < view->ops.count; i++)
        if (!view->ops.at[i]->axes)
            return view->kind == VALUE_VIEW && view->window == WINDOW_ANY && !view->context;
    return false;
}

void find_loose_views(Diagnostics *diagnostics, const Rule *rule)
{
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *view = rule->values.at[i];
        const Value *reader = takes_any_shape(view) ? covered_reader(view) : NULL;
        if (!reader || !shows_covered(view) || is_constrained(rule, view))
            continue;
        report_warning(diagnostics, view->span,
                       "nothing in rule '%s' constrains the shape of this %s",
                       rule->syntax->name.text, value_op_names(diagnostics->arena, view));
        report_note(diagnostics, reader->span,
                    "this step reads it, and the kernel is not told; state its shape or write it "
                    "as a slice, or write reshape*(...) if any shape will do");
    }
}
