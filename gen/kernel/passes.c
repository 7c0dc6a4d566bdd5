#include "gen/kernel/passes.h"

#include "gen/kernel/node.h"

typedef struct {
    Arena *arena;
    KernelIr *ir;
    PassList *passes;
    Lifetime *lives;
    size_t *visited; /* by node: one more than the last pass that has asked for it */
} Planner;

static Pass *pass_at(Planner *p, size_t number)
{
    while (p->passes->count <= number)
        APPEND(p->arena, p->passes, (Pass){0});
    return &p->passes->at[number];
}

static void add_reductions(Planner *p, Node *node, bool *seen)
{
    if (seen[node->index])
        return;
    seen[node->index] = true;
    for (size_t i = 0; i < MAX_NODE_OPERANDS && node->operands[i]; i++)
        add_reductions(p, node->operands[i], seen);
    if (node_first_operand(node) == 0)
        return;
    Pass *pass = pass_at(p, node->operands[0]->pass);
    NodeList *list = node->kind == NODE_REDUCTION ? &pass->reductions : &pass->shuffles;
    APPEND(p->arena, list, node);
}

/* Each effect happens as early as it can, while its operands are at hand. */
static void add_effects(Planner *p)
{
    bool *seen = arena_alloc(p->arena, p->ir->nodes.count, sizeof *seen);
    for (size_t i = p->ir->stores.count; i-- > 0;) {
        const Store *store = &p->ir->stores.at[i];
        add_reductions(p, store->value, seen);
        if (store->port->domain == DOMAIN_ROWS)
            continue;
        Pass *pass = pass_at(p, store->value->pass);
        APPEND(p->arena, &pass->stores, *store);
    }
}

static bool may_be_overwritten(const Planner *p, const Node *load, size_t before)
{
    for (size_t i = 0; i < before; i++)
        for (size_t k = 0; k < p->passes->at[i].stores.count; k++)
            if (store_may_reuse(&p->passes->at[i].stores.at[k], load->port))
                return true;
    return false;
}

/* Keeping a value costs a store and a load, so a load and one cheap operation are done again. */
static bool is_worth_keeping(const Planner *p, const Node *node, size_t pass)
{
    if (node_is_per_term(node))
        return false;
    if (node->kind == NODE_LOAD)
        return may_be_overwritten(p, node, pass);
    if (node->sort == SORT_BOOL)
        return false;
    if (node->kind != NODE_OPERATION || node->operation == OPERATOR_DIVIDE ||
        node_calls_function(node))
        return true;
    const Node *left = node->operands[0], *right = node->operands[1];
    if (node_is_per_element(left) && right && node_is_per_element(right) && left != right)
        return true;
    const Node *varying = node_is_per_element(left) || !right ? left : right;
    return varying->kind != NODE_LOAD && !p->lives[varying->index].kept;
}

/* An `out` that always holds the very floats saves a copy. */
static Store *find_exact_store(const Pass *pass, const Node *node)
{
    for (size_t i = 0; i < pass->stores.count; i++) {
        Store *store = &pass->stores.at[i];
        const Binding *out = store->port->array->binding;
        if (store->value == node && !store->guard && !out->if_needed && binds_only_f32(out) &&
            !store->port->array->is_temporary && !store->port->only_if &&
            store->port->kind == ADDRESS_IN_ORDER)
            return store;
    }
    return NULL;
}

static void keep(Planner *p, Node *node)
{
    Lifetime *life = &p->lives[node->index];
    Pass *pass = &p->passes->at[life->pass];
    Store *store = find_exact_store(pass, node);
    life->kept = true;
    if (!store) {
        APPEND(p->arena, &pass->kept, node);
        return;
    }
    store->reloaded = true;
    life->stored = store->port;
}

static void need(Planner *p, Node *node, size_t pass)
{
    Lifetime *life = &p->lives[node->index];
    if (!node_is_per_element(node) || life->kept || p->visited[node->index] == pass + 1)
        return;
    p->visited[node->index] = pass + 1;
    if (life->computed && is_worth_keeping(p, node, pass)) {
        keep(p, node);
        return;
    }
    if (!life->computed)
        *life = (Lifetime){.computed = true, .pass = pass};
    for (size_t i = node_first_operand(node); i < MAX_NODE_OPERANDS && node->operands[i]; i++)
        need(p, node->operands[i], pass);
}

static Node *guard_of(Planner *p, const Pass *pass)
{
    NodeList guards = {0};
    for (size_t i = 0; i < pass->stores.count; i++)
        APPEND(p->arena, &guards, pass->stores.at[i].guard);
    for (size_t i = 0; i < pass->reductions.count; i++)
        APPEND(p->arena, &guards, pass->reductions.at[i]->guard);
    for (size_t i = 0; i < pass->shuffles.count; i++)
        APPEND(p->arena, &guards, pass->shuffles.at[i]->guard);
    for (size_t i = 0; i < pass->kept.count; i++)
        APPEND(p->arena, &guards, pass->kept.at[i]->guard);
    Builder builder = {.arena = p->arena, .ir = p->ir, .name = "needed"};
    Node *any = guards.count > 0 ? guards.at[0] : NULL;
    for (size_t i = 1; i < guards.count; i++)
        any = guard_or(&builder, any, guards.at[i]);
    return any;
}

const Lifetime *plan_passes(Arena *arena, KernelIr *ir, PassList *passes)
{
    Planner p = {arena, ir, passes, arena_alloc(arena, ir->nodes.count, sizeof *p.lives),
                 arena_alloc(arena, ir->nodes.count, sizeof *p.visited)};
    add_effects(&p);
    for (size_t i = 0; i < passes->count; i++) {
        const Pass *pass = &passes->at[i];
        for (size_t k = 0; k < pass->stores.count; k++)
            need(&p, pass->stores.at[k].value, i);
        for (size_t k = 0; k < pass->reductions.count; k++)
            need(&p, pass->reductions.at[k]->operands[0], i);
        for (size_t k = 0; k < pass->shuffles.count; k++)
            need(&p, pass->shuffles.at[k]->operands[0], i);
    }
    for (size_t i = 0; i < passes->count; i++)
        passes->at[i].guard = guard_of(&p, &passes->at[i]);
    return p.lives;
}
