/* Whether a variant's kernels can work out which optional steps matched. They see which bindings
 * are absent, their scalars and which variant they belong to, and can rely on what `where` demands.
 */
#include "gen/check/checker.h"

/* Past this, a step gets the benefit of the doubt. */
enum { MAX_CASES = 1024 };

typedef struct {
    Checker *c;
    Logic *logic;
    LIST(Truth) seen;
    unsigned cases;
} Witness;

static Truth same_truth(Logic *logic, Truth a, Truth b)
{
    const Truth neither = logic_not(logic, logic_or(logic, a, b));
    return logic_or(logic, logic_and(logic, a, b), neither);
}

/* Returns false unless the term is made of has() alone. */
static bool as_truth(Logic *logic, const Term *term, Truth *truth)
{
    if (term->kind == TERM_HAS) {
        *truth = term->value->present;
        return !term->value->nullable;
    }
    Truth a;
    Truth b;
    if (term->kind != TERM_OPERATOR || !as_truth(logic, term->operands.at[0], &a))
        return false;
    if (term->op == OPERATOR_NOT) {
        *truth = logic_not(logic, a);
        return true;
    }
    if (!as_truth(logic, term->operands.at[1], &b))
        return false;
    *truth = term->op == OPERATOR_AND ? logic_and(logic, a, b)
             : term->op == OPERATOR_OR
                 ? logic_or(logic, a, b)
                 : same_truth(logic, a, term->op == OPERATOR_EQUAL ? b : logic_not(logic, b));
    return true;
}

/* A node that is passed shows whether it is there; one that an extern is asked about does not. */
static void see_term(Witness *w, const Term *term, bool is_passed)
{
    Truth truth;
    if (!term)
        return;
    if (as_truth(w->logic, term, &truth))
        APPEND(w->c->arena, &w->seen, truth);
    else if (term->kind == TERM_OP || term->kind == TERM_LEN ||
             (term->kind == TERM_TENSOR && is_passed))
        APPEND(w->c->arena, &w->seen, term->value->present);
    else
        for (size_t i = 0; i < term->operands.count; i++)
            see_term(w, term->operands.at[i], is_passed && term->sort == SORT_TENSOR);
}

static void see_command(Witness *w, const Command *command)
{
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Binding *binding = &command->bindings.at[i];
        const bool may_drop = binding->if_needed || (binding->out && binding->encoding);
        if (binding->value && !may_drop && !binding->value->nullable)
            APPEND(w->c->arena, &w->seen, binding->value->present);
    }
    for (size_t i = 0; i < command->scalars.count; i++)
        see_term(w, command->scalars.at[i].term, true);
}

/* The choices that give a match, as far as has() and the optional blocks decide it. */
static Truth possible_forms(const Rule *rule)
{
    Logic *logic = rule->logic;
    Truth possible = ALWAYS;
    for (size_t i = 0; i < rule->conditions.count; i++) {
        const Truth skipped = logic_not(logic, region_presence(rule->conditions.at[i].region));
        Truth holds;
        if (as_truth(logic, rule->conditions.at[i].term, &holds))
            possible = logic_and(logic, possible, logic_or(logic, skipped, holds));
    }
    for (size_t i = 0; i < rule->values.count; i++) {
        const Value *value = rule->values.at[i];
        if (value->region && value_ends_region(value))
            possible = logic_and(logic, possible,
                                 same_truth(logic, value->present, value->region->present));
    }
    return possible;
}

static bool settles(Witness *w, Truth forms, Truth fact)
{
    return logic_implies(w->logic, forms, fact) || logic_and(w->logic, forms, fact) == NEVER;
}

/* Whether, among these forms, what is seen from `next` on settles a fact. */
static bool can_tell(Witness *w, Truth forms, size_t next, Truth fact)
{
    if (settles(w, forms, fact) || ++w->cases > MAX_CASES)
        return true;
    while (next < w->seen.count && settles(w, forms, w->seen.at[next]))
        next++;
    if (next == w->seen.count)
        return false;
    const Truth seen = w->seen.at[next];
    return can_tell(w, logic_and(w->logic, forms, seen), next + 1, fact) &&
           can_tell(w, logic_and(w->logic, forms, logic_not(w->logic, seen)), next + 1, fact);
}

static bool is_told(Witness *w, Truth forms, const Value *step)
{
    for (size_t i = 0; i < w->seen.count; i++)
        if (w->seen.at[i] == step->present)
            return true;
    w->cases = 0;
    return can_tell(w, forms, 0, step->present);
}

const Value *find_untold_step(Checker *c, const Variant *variant)
{
    const Rule *rule = c->rule;
    Witness w = {.c = c, .logic = rule->logic};
    for (size_t i = 0; i < variant->commands.count; i++)
        see_command(&w, variant->commands.at[i]);
    for (size_t i = 0; i < rule->variants.count; i++)
        for (size_t k = 0; k < rule->variants.at[i]->conditions.count; k++)
            see_term(&w, rule->variants.at[i]->conditions.at[k], false);
    const Truth forms = possible_forms(rule);
    for (size_t i = rule->values.count; i-- > 0;) {
        const Value *step = rule->values.at[i];
        if (value_is_covered(step) && step->ops.count > 0 && !is_told(&w, forms, step))
            return step;
    }
    return NULL;
}
