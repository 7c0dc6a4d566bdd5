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

static solder_status check_size(int64_t bytes, solder_error *error)
{
    if (bytes > SOLDER_MAX_BYTES)
        return solder_fail(error, SOLDER_TOO_LARGE, "the arena would be larger than 2^56 bytes");
    return SOLDER_OK;
}

static bool is_better(const Layout *a, const Layout *b, int64_t bound)
{
    const bool both_fit = a->packing.bytes <= bound && b->packing.bytes <= bound;
    if (both_fit && a->order.delay != b->order.delay)
        return a->order.delay < b->order.delay;
    return a->packing.bytes < b->packing.bytes;
}

static bool try_strategy(Layout *best, const solder_plan *plan, const Lifetimes *lifetimes,
                         Strategy strategy, int64_t bound)
{
    Layout layout = {.pool = solder_pool(&plan->pool.allocator)};
    const bool done =
        solder_memory_pack(&layout.packing, &layout.pool, lifetimes, strategy) &&
        solder_memory_order(&layout.order, &layout.pool, plan, lifetimes, &layout.packing);
    if (done && (!best->packing.offsets || is_better(&layout, best, bound))) {
        solder_pool_release(&best->pool);
        *best = layout;
    } else {
        solder_pool_release(&layout.pool);
    }
    return done;
}

static bool choose_layout(Layout *best, const solder_plan *plan, const Lifetimes *lifetimes)
{
    const int64_t peak = peak_of(lifetimes);
    const int64_t bound = peak * BOUND_IN_QUARTERS / 4;
    for (int64_t quarters = 0; quarters <= BOUND_IN_QUARTERS; quarters++) {
        const int64_t room = peak * quarters / 4;
        if (!try_strategy(best, plan, lifetimes, (Strategy){room, .backwards = false}, bound) ||
            !try_strategy(best, plan, lifetimes, (Strategy){room, .backwards = true}, bound))
            return false;
    }
    return true;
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
    const solder_status status = check_size(layout->packing.bytes, error);
    if (status != SOLDER_OK)
        return status;
    return install(plan, &lifetimes, layout) ? SOLDER_OK : solder_fail_memory(error);
}

solder_status solder_plan_assign_memory(solder_plan *plan, solder_error *error)
{
    if (plan->arena_offsets)
        return SOLDER_OK;
    Pool pool = solder_pool(&plan->pool.allocator);
    Layout layout = {.pool = pool};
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
    return found ? check_size(*bytes, error) : solder_fail_memory(error);
}

int64_t solder_plan_arena_bytes(const solder_plan *plan)
{
    return plan->arena_bytes;
}

int64_t solder_plan_tensor_offset(const solder_plan *plan, solder_id id)
{
    const solder_tensor *tensor = &plan->graph->tensors.at[id];
    if (!plan->arena_offsets || plan->arena_offsets[tensor->base] == NO_OFFSET)
        return SOLDER_NONE;
    return plan->arena_offsets[tensor->base] + tensor->offset;
}

int64_t solder_plan_scratch_offset(const solder_plan *plan, int32_t scratch)
{
    const int64_t offset = plan->scratch.at[scratch].offset;
    return offset == NO_OFFSET ? SOLDER_NONE : offset;
}
