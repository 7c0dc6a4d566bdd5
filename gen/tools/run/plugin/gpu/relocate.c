#include "gen/tools/run/plugin/gpu/relocate.h"

#include <stdlib.h>

enum { ALIGNMENT = 256, UNBOUND = -2, BEFORE_THE_RUN = -1, AFTER_THE_RUN = INT32_MAX };

/* A tensor that owns its bytes, or a scratch. */
typedef struct {
    int32_t first, last; /* the commands that bind it */
    int32_t buffer;
    int64_t address, bytes;
    int64_t *offset;                                   /* its place in the plan */
    enum { LEAF, OUTPUT, INTERMEDIATE, SCRATCH } kind; /* by its claim to stay where it is */
} Storage;

typedef struct {
    Pool pool;
    solder_plan *plan;
    Storage *storages;
    size_t count;
    VECTOR(Storage *) staying, moving;
} Relocation;

static void list_storages(Relocation *r)
{
    const solder_plan *plan = r->plan;
    const solder_graph *graph = plan->graph;
    for (uint32_t id = 0; id < graph->tensors.count; id++) {
        const TensorDetails *details = &graph->details.at[id];
        const solder_tensor *tensor = &graph->tensors.at[id];
        plan->arena_offsets[id] = NO_OFFSET;
        r->storages[id] = (Storage){UNBOUND,
                                    UNBOUND,
                                    details->buffer,
                                    details->address,
                                    details->padded_bytes,
                                    &plan->arena_offsets[id],
                                    tensor->op == SOLDER_OP_LEAF ? LEAF : INTERMEDIATE};
    }
    for (uint32_t i = 0; i < plan->scratch.count; i++)
        r->storages[graph->tensors.count + i] =
            (Storage){UNBOUND, UNBOUND, .bytes = plan->scratch.at[i].bytes,
                      .offset = &plan->scratch.at[i].offset, .kind = SCRATCH};
}

static void find_lifetimes(Relocation *r)
{
    const solder_plan *plan = r->plan;
    const solder_tensor *tensors = plan->graph->tensors.at;
    const uint32_t tensor_count = plan->graph->tensors.count;
    for (uint32_t c = 0; c < plan->commands.count; c++) {
        const Range bindings = plan->commands.at[c].bindings;
        for (uint32_t i = bindings.first; i < bindings.first + bindings.count; i++) {
            const solder_binding *binding = &plan->bindings.at[i];
            Storage *storage = binding->tensor != SOLDER_NONE
                                   ? &r->storages[tensors[binding->tensor].base]
                                   : &r->storages[tensor_count + (uint32_t)binding->scratch];
            if (storage->first == UNBOUND)
                storage->first = storage->kind == LEAF ? BEFORE_THE_RUN : (int32_t)c;
            storage->last = (int32_t)c;
        }
    }
    for (uint32_t id = 0; id < tensor_count; id++) {
        Storage *storage = &r->storages[tensors[id].base];
        if (!(tensors[id].flags & SOLDER_OUTPUT))
            continue;
        storage->last = AFTER_THE_RUN;
        storage->kind = storage->kind == LEAF ? LEAF : OUTPUT;
    }
}

/* ---- Who stays ---- */

/* An unfused node may put its result on its operand, since that is the host's own choice. */
static bool ends_before(const solder_plan *plan, const Storage *a, const Storage *b)
{
    return a->last < b->first || (a->last == b->first && a->first < b->first &&
                                  plan->commands.at[b->first].kernel == SOLDER_KERNEL_NODE);
}

static bool collide(const solder_plan *plan, const Storage *a, const Storage *b)
{
    return a->buffer == b->buffer && a->address < b->address + b->bytes &&
           b->address < a->address + a->bytes && !ends_before(plan, a, b) &&
           !ends_before(plan, b, a);
}

static bool may_stay(const Relocation *r, const Storage *storage)
{
    for (uint32_t i = 0; storage->kind != LEAF && i < r->staying.count; i++)
        if (collide(r->plan, storage, r->staying.at[i]))
            return false;
    return storage->kind != SCRATCH;
}

/* The large ones come first, so that the arena stays small. */
static int compare_claims(const void *left, const void *right)
{
    const Storage *a = left, *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static bool choose_movers(Relocation *r)
{
    size_t bound = 0;
    for (size_t i = 0; i < r->count; i++)
        if (r->storages[i].first != UNBOUND)
            r->storages[bound++] = r->storages[i];
    qsort(r->storages, bound, sizeof *r->storages, compare_claims);
    for (Storage *storage = r->storages; storage < r->storages + bound; storage++)
        if (may_stay(r, storage) ? !PUSH(&r->pool, &r->staying, storage)
                                 : !PUSH(&r->pool, &r->moving, storage))
            return false;
    return true;
}

/* ---- The arena ---- */

/* The host may fuse the nodes of a step, and so use all their values at once. */
static void round_to_steps(Storage *storage, const Steps *steps)
{
    for (const Step *step = steps->at; step < steps->at + steps->count; step++) {
        const int32_t first = (int32_t)step->commands.first;
        const int32_t last = first + (int32_t)step->commands.count - 1;
        if (storage->first >= first && storage->first <= last)
            storage->first = first;
        if (storage->last >= first && storage->last <= last)
            storage->last = last;
    }
}

static int64_t end_of(const Storage *storage)
{
    return (*storage->offset + storage->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* The first `placed` movers are in the order of their offsets, and the next one joins them. */
static void place_next(Relocation *r, uint32_t placed)
{
    Storage **movers = r->moving.at, *storage = movers[placed];
    *storage->offset = 0;
    for (uint32_t i = 0; i < placed && *movers[i]->offset < end_of(storage); i++)
        if (movers[i]->first <= storage->last && storage->first <= movers[i]->last &&
            end_of(movers[i]) > *storage->offset)
            *storage->offset = end_of(movers[i]);
    for (; placed > 0 && *movers[placed - 1]->offset > *storage->offset; placed--)
        movers[placed] = movers[placed - 1];
    movers[placed] = storage;
    if (end_of(storage) > r->plan->arena_bytes)
        r->plan->arena_bytes = end_of(storage);
}

bool solder_relocate(solder_plan *plan, const Steps *steps)
{
    const size_t tensors = plan->graph->tensors.count;
    Relocation r = {solder_pool(&plan->pool.allocator), plan,
                    .count = tensors + plan->scratch.count};
    r.storages = solder_pool_alloc(&r.pool, r.count, sizeof *r.storages);
    plan->arena_offsets = solder_pool_alloc(&plan->pool, tensors, sizeof *plan->arena_offsets);
    if (r.storages && plan->arena_offsets) {
        list_storages(&r);
        find_lifetimes(&r);
        plan->placed = choose_movers(&r);
    }
    for (uint32_t i = 0; plan->placed && i < r.moving.count; i++) {
        round_to_steps(r.moving.at[i], steps);
        place_next(&r, i);
    }
    solder_pool_release(&r.pool);
    return plan->placed;
}
