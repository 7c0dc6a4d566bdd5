/* Arena assignment. A roomier arena reuses bytes later and so adds fewer deps, but how much room a
 * packing wastes cannot be told in advance. So a few are tried, and of those within 1.5 times the
 * peak the most parallel is kept. */
#include "runtime/plan/memory.h"

#include "runtime/base/error.h"

enum { BOUND_IN_QUARTERS = 6 }; /* of the peak */

typedef struct {
    Pool pool;
    Packing packing;
    ReuseOrder order;
} Layout;

/* Stops counting once past SOLDER_MAX_BYTES. */
static int64_t peak_of(const Lifetimes *lifetimes)
{
    int64_t live = 0, peak = 0;
    for (uint32_t i = 0; i < lifetimes->events.count && peak <= SOLDER_MAX_BYTES; i++) {
        const LifeEvent event = lifetimes->events.at[i];
        const int64_t bytes = lifetimes->lives.at[event.life].bytes;
        live += event.is_birth ? bytes : -bytes;
        peak = live > peak ? live : peak;
    }
    return peak;
}

static solder_status fail_size(solder_error *error)
{
    return solder_fail(error, SOLDER_TOO_LARGE, "the arena would be larger than 2^56 bytes");
}

typedef struct {
    const solder_plan *plan;
    const Lifetimes *lifetimes;
    int64_t peak, bound;
    Layout *best;
} PackingChoice;

static bool fits(const PackingChoice *s, const Layout *layout)
{
    return layout->packing.bytes <= s->bound;
}

static bool is_better(const PackingChoice *s, const Layout *layout)
{
    if (fits(s, layout) && fits(s, s->best) && layout->order.delay != s->best->order.delay)
        return layout->order.delay < s->best->order.delay;
    return layout->packing.bytes < s->best->packing.bytes;
}

static bool lay_out(const PackingChoice *s, Layout *layout, Packer *pack, int64_t room)
{
    Packing *packing = &layout->packing;
    packing->offsets =
        solder_pool_zeroed(&layout->pool, s->lifetimes->lives.count, sizeof(int64_t));
    if (!packing->offsets || !pack(packing, &layout->pool, s->lifetimes, room))
        return false;
    const bool is_out = !fits(s, layout) && !is_better(s, layout);
    return is_out || packing->bytes > SOLDER_MAX_BYTES ||
           solder_memory_order(&layout->order, &layout->pool, s->plan, s->lifetimes, packing);
}

/* With more and more room, until reuse delays nothing. */
static bool try_packer(const PackingChoice *s, Packer *pack)
{
    for (int64_t quarters = 0; quarters <= BOUND_IN_QUARTERS; quarters++) {
        if (fits(s, s->best) && s->best->order.delay == 0)
            break;
        Layout layout = {.pool = solder_pool(&s->plan->pool.allocator)};
        const bool done = lay_out(s, &layout, pack, s->peak * quarters / 4);
        if (done && is_better(s, &layout)) {
            const Layout worse = *s->best;
            *s->best = layout;
            layout = worse;
        }
        solder_pool_release(&layout.pool);
        if (!done)
            return false;
    }
    return true;
}

static bool choose_layout(Layout *best, const solder_plan *plan, const Lifetimes *lifetimes)
{
    const int64_t peak = peak_of(lifetimes);
    const PackingChoice search = {plan, lifetimes, peak, peak * BOUND_IN_QUARTERS / 4, best};
    return try_packer(&search, solder_memory_pack_forwards) &&
           try_packer(&search, solder_memory_pack_backwards) &&
           (fits(&search, best) || try_packer(&search, solder_memory_pack_by_size));
}

static bool install(solder_plan *plan, const Lifetimes *lifetimes, Layout *layout)
{
    const size_t tensors = plan->graph->tensors.count;
    int64_t *offsets = solder_pool_alloc(&plan->pool, tensors, sizeof *offsets);
    if (!offsets || !solder_memory_merge_deps(plan, &layout->pool, &layout->order)) {
        solder_pool_free(&plan->pool, offsets);
        return false;
    }
    for (size_t i = 0; i < tensors; i++)
        offsets[i] = NO_OFFSET;
    for (uint32_t i = 0; i < lifetimes->lives.count; i++) {
        const Life *life = &lifetimes->lives.at[i];
        if (life->tensor == SOLDER_NONE)
            plan->scratch.at[life->scratch].offset = layout->packing.offsets[i];
        else
            offsets[life->tensor] = layout->packing.offsets[i];
    }
    plan->arena_offsets = offsets;
    plan->arena_bytes = layout->packing.bytes;
    return true;
}

static solder_status assign(solder_plan *plan, Pool *pool, Layout *layout, solder_error *error)
{
    Lifetimes lifetimes;
    if (!solder_memory_find_lifetimes(&lifetimes, pool, plan) ||
        !choose_layout(layout, plan, &lifetimes))
        return solder_fail_memory(error);
    if (layout->packing.bytes > SOLDER_MAX_BYTES)
        return fail_size(error);
    return install(plan, &lifetimes, layout) ? SOLDER_OK : solder_fail_memory(error);
}

solder_status solder_plan_assign_memory(solder_plan *plan, solder_error *error)
{
    if (plan->arena_offsets)
        return SOLDER_OK;
    Pool pool = solder_pool(&plan->pool.allocator);
    Layout layout = {.pool = pool, .packing.bytes = INT64_MAX};
    const solder_status status = assign(plan, &pool, &layout, error);
    solder_pool_release(&layout.pool);
    solder_pool_release(&pool);
    return status;
}

solder_status solder_plan_peak_bytes(const solder_plan *plan, int64_t *bytes, solder_error *error)
{
    Pool pool = solder_pool(&plan->pool.allocator);
    Lifetimes lifetimes;
    const bool found = solder_memory_find_lifetimes(&lifetimes, &pool, plan);
    *bytes = found ? peak_of(&lifetimes) : 0;
    solder_pool_release(&pool);
    if (!found)
        return solder_fail_memory(error);
    return *bytes > SOLDER_MAX_BYTES ? fail_size(error) : SOLDER_OK;
}

int64_t solder_plan_arena_bytes(const solder_plan *plan)
{
    return plan->arena_bytes;
}

int64_t solder_plan_tensor_offset(const solder_plan *plan, solder_id tensor)
{
    const solder_tensor *window = &plan->graph->tensors.at[tensor];
    if (!plan->arena_offsets || plan->arena_offsets[window->base] == NO_OFFSET)
        return SOLDER_NONE;
    return plan->arena_offsets[window->base] + window->offset;
}

int64_t solder_plan_scratch_offset(const solder_plan *plan, int32_t scratch)
{
    const int64_t offset = plan->scratch.at[scratch].offset;
    return offset == NO_OFFSET ? SOLDER_NONE : offset;
}
