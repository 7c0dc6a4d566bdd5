#include "tests/gen/match/search/naive.h"

#include "tests/support/scratch.h"

#include <string.h>

typedef struct {
    const Rule *rule;
    const solder_graph *graph;
    bool skipped[MAX_VALUES]; /* by optional block */
    bool second[MAX_VALUES];
    bool present[MAX_VALUES];
    solder_id ids[MAX_VALUES];
    Names forms;
} Naive;

const char *form_text(const Rule *rule, const solder_id *ids)
{
    const char *text = "";
    for (size_t i = 0; i < rule->values.count; i++)
        text = TEXT("%s %s=%d", text, rule->values.at[i]->name, ids[i]);
    return text;
}

static solder_tensor_info tensor_at(const Naive *n, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(n->graph, id, &info);
    return info;
}

static const Op *op_among(const Naive *n, const Value *step, solder_id id)
{
    const char *name = solder_dialect_op_name(solder_graph_dialect(n->graph), tensor_at(n, id).op);
    for (size_t i = 0; i < step->ops.count; i++)
        if (strcmp(step->ops.at[i]->name.text, name) == 0)
            return step->ops.at[i];
    return NULL;
}

static bool block_is_on(const Naive *n, const Region *region)
{
    return !region || (!n->skipped[region->index] && block_is_on(n, region->parent));
}

static bool is_taken(const Naive *n, Use use)
{
    return n->present[use.user->index] &&
           (use.user->kind != VALUE_EITHER || n->second[use.user->index] == (use.operand == 1));
}

/* Returns false if the choices leave an optional block partly there. */
static bool find_present(Naive *n)
{
    for (size_t i = n->rule->values.count; i-- > 0;) {
        const Value *value = n->rule->values.at[i];
        const bool on = block_is_on(n, value->region);
        bool feeds_own_block = false;
        n->present[i] = value->root && on;
        for (size_t k = 0; k < value->uses.count; k++) {
            n->present[i] |= is_taken(n, value->uses.at[k]);
            feeds_own_block |= value->uses.at[k].user->region == value->region;
        }
        if (value->region && n->present[i] != on && (!on || !feeds_own_block))
            return false;
    }
    return true;
}

static bool fits_use(const Naive *n, Use use, solder_id id)
{
    solder_id user = n->ids[use.user->index];
    if (use.user->kind == VALUE_EITHER)
        return id == user;
    if (use.user->kind == VALUE_VIEWS) {
        for (int hops = 0; hops < 4 && user != id && op_among(n, use.user, user); hops++)
            user = tensor_at(n, user).src[0];
        return id == user;
    }
    const solder_id *src = tensor_at(n, user).src;
    if (!op_among(n, use.user, user)->commutes)
        return src[use.operand] == id;
    const Value *other = use.user->operands.at[1 - use.operand].value;
    const bool known = other->index >= use.user->operands.at[use.operand].value->index;
    return (src[0] == id && (!known || src[1] == n->ids[other->index])) ||
           (src[1] == id && (!known || src[0] == n->ids[other->index]));
}

static bool fits(const Naive *n, const Value *value)
{
    const solder_id id = n->ids[value->index];
    if ((value->kind == VALUE_NODE || value->kind == VALUE_VIEW) && !op_among(n, value, id))
        return false;
    for (size_t i = 0; i < value->uses.count; i++)
        if (is_taken(n, value->uses.at[i]) && !fits_use(n, value->uses.at[i], id))
            return false;
    return true;
}

static bool evaluate(const Naive *n, const Term *term)
{
    if (term->kind == TERM_HAS)
        return n->present[term->value->index];
    const bool left = evaluate(n, term->operands.at[0]);
    const bool right = evaluate(n, term->operands.at[1]);
    return term->op == OPERATOR_EQUAL ? left == right : left || right;
}

static bool conditions_hold(const Naive *n)
{
    for (size_t i = 0; i < n->rule->conditions.count; i++) {
        const Condition *condition = &n->rule->conditions.at[i];
        if (block_is_on(n, condition->region) && !evaluate(n, condition->term))
            return false;
    }
    return true;
}

/* Users first. */
static void assign(Naive *n, size_t left)
{
    if (left == 0) {
        const char *form = form_text(n->rule, n->ids);
        if (!names_contain(&n->forms, form))
            names_claim(&n->forms, form);
        return;
    }
    const size_t i = left - 1;
    n->ids[i] = SOLDER_NONE;
    if (!n->present[i])
        assign(n, i);
    for (size_t id = 0; n->present[i] && id < solder_graph_count(n->graph); id++) {
        n->ids[i] = (solder_id)id;
        if (fits(n, n->rule->values.at[i]))
            assign(n, i);
    }
}

Names naive_forms(const Rule *rule, const solder_graph *graph)
{
    Naive n = {.rule = rule, .graph = graph, .forms.arena = test_arena()};
    for (unsigned choices = 0; choices < 1U << rule->logic->choice_count; choices++) {
        unsigned bit = 0;
        for (size_t i = 0; i < rule->regions.count; i++)
            n.skipped[i] = choices >> bit++ & 1U;
        for (size_t i = 0; i < rule->values.count; i++)
            n.second[i] = rule->values.at[i]->kind == VALUE_EITHER && choices >> bit++ & 1U;
        if (find_present(&n) && conditions_hold(&n))
            assign(&n, rule->values.count);
    }
    return n.forms;
}
