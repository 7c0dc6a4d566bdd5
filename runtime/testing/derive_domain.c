/* Cases in which a type, a layout or an attribute differs from the example's. */
#include "runtime/testing/derive.h"

static const Demand REFUSED = {.guards = GUARD_BIT(DOMAIN), .may_miss = true};
static const Demand REFUSED_OR_TORN = {.guards = GUARD_BIT(DOMAIN) | GUARD_BIT(WIRING),
                                       .may_miss = true};
static const Demand TAKEN = {.may_miss = true};

typedef enum { STANCE_TAKES, STANCE_UNSURE, STANCE_REFUSES } Stance;

/* A storage gets a type if `layout` is contiguous, or else that layout. */
typedef struct {
    solder_id storage;
    solder_type type;
    solder_claimed_layout layout;
} Change;

static const solder_tensor_claim *find_claim(const solder_tensor_claim *claims, const char *name)
{
    while (claims->name && strcmp(claims->name, name) != 0)
        claims++;
    return claims->name ? claims : NULL;
}

static bool lists_type(const solder_tensor_claim *claim, solder_type type)
{
    const solder_type *listed = claim->types;
    while (listed && *listed != SOLDER_TYPE_UNKNOWN && *listed != type)
        listed++;
    return listed && *listed == type;
}

static Stance stance_of(const solder_tensor_claim *claim, const Change *change)
{
    if (!claim)
        return STANCE_UNSURE;
    if (change->layout ? claim->layout < change->layout
                       : claim->types && !lists_type(claim, change->type))
        return STANCE_REFUSES;
    return claim->firm ? STANCE_TAKES : STANCE_UNSURE;
}

static Stance stricter(Stance a, Stance b)
{
    return a > b ? a : b;
}

static bool is_bound(const Subject *s, solder_id node)
{
    for (uint32_t i = 0; i < s->bound.count; i++)
        if (s->tensors[s->bound.at[i].tensor].origin == node)
            return true;
    return false;
}

/* Every binding and step on the storage has a say. */
static Stance stance_on(const Subject *s, const Change *change)
{
    Stance stance = STANCE_TAKES;
    for (const Bound *bound = s->bound.at; bound < s->bound.at + s->bound.count; bound++)
        if (s->tensors[bound->tensor].base == change->storage)
            stance = stricter(
                stance, stance_of(find_claim(s->claims->bindings, bound->parameter->name), change));
    for (size_t slot = 0; slot < s->match->value_count; slot++) {
        const solder_id node = s->match->values[slot];
        if (solder_subject_covers(s, node) && s->tensors[node].base == change->storage &&
            !is_bound(s, node))
            stance = stricter(
                stance, stance_of(find_claim(s->claims->steps, s->match->names[slot]), change));
    }
    return stance;
}

static bool is_named_by_a_claim(const Subject *s, const Change *change)
{
    for (const Bound *bound = s->bound.at; bound < s->bound.at + s->bound.count; bound++) {
        const solder_tensor_claim *claim = find_claim(s->claims->bindings, bound->parameter->name);
        if (claim && s->tensors[bound->tensor].base == change->storage &&
            lists_type(claim, change->type))
            return true;
    }
    return false;
}

/* Each type that the rule names. For the rest, one plain type and one in blocks stand for all. */
static void derive_types(Subject *s, solder_id storage)
{
    const solder_dialect *dialect = s->graph->dialect;
    bool sampled[2] = {false, false};
    for (size_t type = 0; type < dialect->type_count; type++) {
        const Change change = {storage, (solder_type)type, SOLDER_CLAIMS_CONTIGUOUS};
        const Stance stance = stance_on(s, &change);
        const bool named = is_named_by_a_claim(s, &change);
        bool *done = &sampled[dialect->types[type].block_elements > 1];
        if (type == s->tensors[storage].type || stance == STANCE_UNSURE || (!named && *done))
            continue;
        if (solder_draft_retype(&s->draft, storage, change.type)) {
            *done |= !named;
            solder_offer_case(s, stance == STANCE_TAKES ? TAKEN : REFUSED, "%s is %s",
                              solder_subject_name(s, storage), dialect->types[type].name);
        }
        solder_draft_reset(&s->draft);
    }
}

/* Whether doubling its strides opens gaps in a window, and keeps it on the same elements. */
static bool can_spread(const Subject *s, const solder_tensor *window, bool rows)
{
    const solder_tensor *owner = &s->tensors[window->base];
    if (!rows)
        return window->ne[0] > s->graph->dialect->types[window->type].block_elements;
    return window->ne[1] * window->ne[2] * window->ne[3] > 1 && window->ne[0] == owner->ne[0] &&
           window->nb[0] == owner->nb[0] && owner->nb[1] > 0 && window->offset % owner->nb[1] == 0;
}

/* A view in the pattern has strict defaults of its own, which the claims leave out. */
static bool matches_a_view(const Subject *s, solder_id storage)
{
    for (size_t slot = 0; slot < s->match->value_count; slot++) {
        const solder_id id = s->match->values[slot];
        if (id != SOLDER_NONE && s->tensors[id].base == storage && s->tensors[id].origin != id)
            return true;
    }
    return false;
}

/* Only in dense bytes can the guards tell that a view shows a stored value, or that a value was
 * overwritten; elsewhere they refuse before the layout is asked about. */
static bool must_stay_dense(const Subject *s, solder_id window)
{
    const solder_id storage = s->tensors[window].base;
    return window != storage && (solder_subject_covers(s, storage) ||
                                 (solder_subject_covers(s, window) && !is_bound(s, window)));
}

/* Leaves a gap after each row, or after each element, in every window on the storage. */
static void derive_layout(Subject *s, solder_id storage, solder_claimed_layout layout)
{
    const bool rows = layout == SOLDER_CLAIMS_ROWS;
    const Stance stance = stance_on(s, &(Change){.storage = storage, .layout = layout});
    bool possible =
        stance == STANCE_REFUSES || (stance == STANCE_TAKES && !matches_a_view(s, storage));
    for (size_t id = (size_t)storage; possible && id < s->draft.count; id++) {
        DraftTensor *window = &s->draft.tensors[id];
        if (window->info.base != storage)
            continue;
        possible = can_spread(s, &s->tensors[id], rows) && !must_stay_dense(s, (solder_id)id);
        window->info.offset *= 2;
        for (int axis = rows ? 1 : 0; axis < SOLDER_MAX_RANK; axis++)
            window->nb[axis] *= 2;
    }
    /* With gaps, a view in the pattern may no longer be seen to show the same bytes. */
    const Demand refused = matches_a_view(s, storage) ? REFUSED_OR_TORN : REFUSED;
    if (possible)
        solder_offer_case(s, stance == STANCE_TAKES ? TAKEN : refused, "%s has gaps between its %s",
                          solder_subject_name(s, storage), rows ? "rows" : "elements");
    solder_draft_reset(&s->draft);
}

static void derive_storage(Subject *s, solder_id storage)
{
    bool bound = false;
    for (uint32_t i = 0; i < s->bound.count; i++)
        bound |= s->tensors[s->bound.at[i].tensor].base == storage;
    if (bound || solder_subject_covers(s, storage))
        derive_types(s, storage);
    if (bound) {
        derive_layout(s, storage, SOLDER_CLAIMS_ROWS);
        derive_layout(s, storage, SOLDER_CLAIMS_STRIDED);
    }
}

static void derive_param(Subject *s, const solder_param_claim *claim)
{
    const solder_id node = solder_event_value(s->match, claim->step);
    if (node == SOLDER_NONE || s->tensors[node].op != claim->op)
        return;
    int32_t *param = &s->draft.tensors[node].params[claim->slot];
    if (claim->is_float)
        *param = solder_test_float(*param == solder_test_float(3) ? 5 : 3);
    else
        *param = *param == 3 ? 5 : 3;

    Demand demand = REFUSED;
    demand.unless_passed = claim->passed;
    if (claim->name)
        solder_offer_case(s, demand, "%s has another %s", solder_subject_name(s, node),
                          claim->name);
    else
        solder_offer_case(s, demand, "%s sets param %u, which has no name",
                          solder_subject_name(s, node), claim->slot);
}

void solder_derive_domain(Subject *subject)
{
    for (uint32_t id = 0; id < subject->graph->tensors.count; id++)
        if ((uint32_t)subject->tensors[id].base == id && subject->tensors[id].bytes > 0)
            derive_storage(subject, (solder_id)id);
    for (const solder_param_claim *claim = subject->claims->params; claim->step; claim++)
        derive_param(subject, claim);
}
