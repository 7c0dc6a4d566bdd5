/* The deps that a packing needs: every user of some bytes before every user of their heir. */
#include "runtime/plan/memory.h"

/* More users than this are funnelled through the last one. Otherwise a value with many readers and
 * many heirs would need a dep for each pair. */
enum { MOST_USERS_LISTED = 16 };

typedef struct {
    ReuseOrder *result;
    Pool *pool;
    const Lifetimes *lifetimes;
    struct {
        bool first_leads, last_trails; /* its other users are ordered after, or before, that one */
    } * gathered;                      /* for each life */
} Orderer;

static bool add_dep(const Orderer *o, uint32_t earlier, uint32_t later)
{
    ReuseOrder *order = o->result;
    if (!PUSH(o->pool, &order->deps, (ReuseDep){earlier, order->lists[later]}))
        return false;
    order->lists[later] = order->deps.count - 1;
    return true;
}

static bool make_first_user_lead(const Orderer *o, uint32_t index)
{
    const Life *life = &o->lifetimes->lives.at[index];
    const uint32_t *users = &o->lifetimes->users[life->users.first];
    if (life->starts_whole || o->gathered[index].first_leads)
        return true;
    o->gathered[index].first_leads = true;
    for (uint32_t i = 1; i < life->users.count; i++)
        if (!add_dep(o, users[0], users[i]))
            return false;
    return true;
}

static bool follow_all(const Orderer *o, const uint32_t *users, uint32_t count, uint32_t later)
{
    for (uint32_t i = 0; i < count; i++)
        if (!add_dep(o, users[i], later))
            return false;
    return true;
}

static bool follow_users(const Orderer *o, uint32_t index, uint32_t later)
{
    const Range range = o->lifetimes->lives.at[index].users;
    const uint32_t *users = &o->lifetimes->users[range.first];
    if (range.count <= MOST_USERS_LISTED)
        return follow_all(o, users, range.count, later);

    const uint32_t last = users[range.count - 1];
    if (!o->gathered[index].last_trails && !follow_all(o, users, range.count - 1, last))
        return false;
    o->gathered[index].last_trails = true;
    return add_dep(o, last, later);
}

static bool order_reuse(const Orderer *o, Reuse reuse)
{
    const uint32_t first = o->lifetimes->users[o->lifetimes->lives.at[reuse.heir].users.first];
    return make_first_user_lead(o, reuse.heir) && follow_users(o, reuse.owner, first);
}

static uint32_t deeper(uint32_t depth, uint32_t dep_depth)
{
    return dep_depth + 1 > depth ? dep_depth + 1 : depth;
}

static bool measure_delay(ReuseOrder *order, Pool *pool, const solder_plan *plan)
{
    uint32_t *depths = solder_pool_zeroed(pool, plan->commands.count, sizeof *depths);
    if (!depths)
        return false;
    for (uint32_t command = 0; command < plan->commands.count; command++) {
        const Range deps = plan->commands.at[command].deps;
        uint32_t depth = 0;
        for (uint32_t i = 0; i < deps.count; i++)
            depth = deeper(depth, depths[plan->deps.at[deps.first + i]]);
        for (uint32_t i = order->lists[command]; i != 0; i = order->deps.at[i].next)
            depth = deeper(depth, depths[order->deps.at[i].earlier]);
        depths[command] = depth;
        order->delay += depth;
    }
    return true;
}

bool solder_memory_order(ReuseOrder *order, Pool *pool, const solder_plan *plan,
                         const Lifetimes *lifetimes, const Packing *packing)
{
    *order =
        (ReuseOrder){.lists = solder_pool_zeroed(pool, plan->commands.count, sizeof(uint32_t))};
    Orderer orderer = {.result = order, .pool = pool, .lifetimes = lifetimes};
    orderer.gathered = solder_pool_zeroed(pool, lifetimes->lives.count, sizeof *orderer.gathered);
    if (!order->lists || !orderer.gathered || !PUSH(pool, &order->deps, (ReuseDep){0}))
        return false;
    for (uint32_t i = 0; i < packing->reuses.count; i++)
        if (!order_reuse(&orderer, packing->reuses.at[i]))
            return false;
    return measure_delay(order, pool, plan);
}
