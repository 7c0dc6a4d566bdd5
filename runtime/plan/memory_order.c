/* The deps that a packing needs: every user of some bytes before every user of their heir. */
#include "runtime/plan/memory.h"
#include "runtime/plan/segments.h"

/* More users than this are funnelled through the last one. Otherwise a value with many readers and
 * many heirs would need a dep for each pair. */
enum { MOST_USERS_LISTED = 16 };

typedef struct {
    ReuseOrder *result;
    Pool *pool;
    const Lifetimes *lifetimes;
    Segments segments;
    SegmentMap owners; /* the life that last had each byte of the arena */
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

static bool inherit(Orderer *o, uint32_t heir, int64_t start)
{
    const Life *life = &o->lifetimes->lives.at[heir];
    const int64_t end = start + padded_size(life);
    if (start == end)
        return true;
    if (!solder_segments_open(o->pool, &o->segments, &o->owners, SOLDER_NONE))
        return false;
    solder_segments_cut(&o->segments, &o->owners, end);
    const Segment *taken = solder_segments_cut(&o->segments, &o->owners, start);
    for (; taken->start < end; taken = &o->segments.at[taken->next])
        if (taken->owner != SOLDER_NONE &&
            !(make_first_user_lead(o, heir) &&
              follow_users(o, (uint32_t)taken->owner, o->lifetimes->users[life->users.first])))
            return false;
    solder_segments_assign(&o->segments, &o->owners, start, end, (solder_id)heir);
    return true;
}

static uint32_t deeper(uint32_t depth, uint32_t dep_depth)
{
    return dep_depth + 1 > depth ? dep_depth + 1 : depth;
}

static bool measure_delay(ReuseOrder *order, Pool *pool, const solder_plan *plan)
{
    struct {
        uint32_t before, after;
    } *depths = solder_pool_alloc(pool, plan->commands.count, sizeof *depths);
    if (!depths)
        return false;
    for (uint32_t command = 0; command < plan->commands.count; command++) {
        const Range deps = plan->commands.at[command].deps;
        uint32_t before = 0, after = 0;
        for (uint32_t i = deps.first; i < deps.first + deps.count; i++) {
            before = deeper(before, depths[plan->deps.at[i]].before);
            after = deeper(after, depths[plan->deps.at[i]].after);
        }
        for (uint32_t i = order->lists[command]; i != 0; i = order->deps.at[i].next)
            after = deeper(after, depths[order->deps.at[i].earlier].after);
        depths[command].before = before;
        depths[command].after = after;
        order->delay += after - before;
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
    for (uint32_t i = 0; i < lifetimes->events.count; i++) {
        const LifeEvent event = lifetimes->events.at[i];
        if (event.is_birth && !inherit(&orderer, event.life, packing->offsets[event.life]))
            return false;
    }
    solder_pool_free(pool, orderer.segments.at);
    return measure_delay(order, pool, plan);
}
