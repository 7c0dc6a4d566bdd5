/* When a stage needs each value that it has composed. The side of a choice that did not match may
 * still be there, as `x` is in `repeat?(x)`, and its size then says nothing about the stage's. */
#include "gen/kernel/composer.h"

Composed *find_composed(const Composer *c, const Value *value, Context context)
{
    for (size_t i = 0; i < c->composed.count; i++) {
        Composed *old = c->composed.at[i];
        if (old->value == value && old->context.domain == context.domain &&
            old->context.map == context.map)
            return old;
    }
    return NULL;
}

/* A value is listed after all that it needs. */
static void find_needs(const Composer *c)
{
    Logic *logic = c->rule->logic;
    for (size_t i = c->composed.count; i-- > 0;) {
        Composed *composed = c->composed.at[i];
        Truth needed = NEVER;
        for (size_t k = 0; k < composed->needs.count; k++) {
            const Need need = composed->needs.at[k];
            needed = logic_or(logic, needed,
                              logic_and(logic, need.when, need.user ? need.user->needed : ALWAYS));
        }
        composed->needed = logic_and(logic, needed, composed->value->present);
    }
}

static bool may_be_idle(const Composer *c, const Composed *composed)
{
    return composed->needed != composed->value->present || c->rule->logic->exhausted;
}

bool is_always_needed(const Composer *c, const Value *value, Context context)
{
    const Composed *composed = find_composed(c, value, context);
    find_needs(c);
    return composed && !may_be_idle(c, composed);
}

bool mark_idle_rows(const Composer *c)
{
    bool found = false;
    find_needs(c);
    for (size_t i = 0; i < c->composed.count; i++) {
        const Composed *composed = c->composed.at[i];
        if (!composed->rows || (!may_be_idle(c, composed) && ops_read_alike(c, composed->value)))
            continue;
        c->idle_rows[composed->value->index] = composed->rows;
        found = true;
    }
    return found;
}
