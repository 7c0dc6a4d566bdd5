/* A storage stays alive, in the graph's order, until every node that the plan runs no later than
 * its last use has been given its bytes. Whatever takes its bytes then follows it in both orders.
 */
#include "gen/tools/run/plugin/lifetimes.h"

#include "runtime/graph/plan.h"
#include "runtime/host/ggml/fusion.h"

#include <stdlib.h>

/* Ids follow the graph's order. A storage is named by the tensor that owns it. */
typedef struct {
    solder_id storage;
    solder_id last_use;
    solder_id needed_until; /* or SOLDER_NONE */
} Lifetime;

typedef struct {
    const TensorIndex *index;
    const solder_plan *plan;
    const solder_tensor *tensors;
    Lifetime *lifetimes; /* by id */
} LifetimeScan;

static void find_last_uses(const LifetimeScan *s)
{
    for (solder_id id = 0; id < (solder_id)s->index->entries.count; id++) {
        const IndexedTensor *entry = &s->index->entries.at[id];
        s->lifetimes[id] = (Lifetime){id, SOLDER_NONE, SOLDER_NONE};
        for (int32_t i = 0; i < entry->slots; i++)
            if (entry->src[i] != SOLDER_NONE)
                s->lifetimes[s->tensors[entry->src[i]].base].last_use = id;
    }
}

static void need(const LifetimeScan *s, solder_id tensor, solder_id until)
{
    if (tensor != SOLDER_NONE)
        s->lifetimes[s->tensors[tensor].base].needed_until = until;
}

/* A node in its own place needs no more than ggml gives it. A kernel holds all its bindings at
 * once, so none may make way for another. What it fuses away counts too if a later node runs first,
 * since the planner may judge that node's group while those values still hold their bytes. */
static void find_needs(const LifetimeScan *s)
{
    const solder_plan *plan = s->plan;
    solder_id furthest = SOLDER_NONE;
    for (uint32_t c = 0; c < plan->commands.count; c++) {
        const solder_command *command = &plan->commands.at[c];
        const solder_id node = solder_command_node_id(command);
        const solder_id ahead = furthest;
        furthest = node > furthest ? node : furthest;
        if (command->kernel == SOLDER_KERNEL_NODE && node == furthest)
            continue;
        const Range covers = plan->groups.at[command->group].covers;
        for (uint32_t i = 0; i < covers.count && plan->covers.at[covers.first + i] < ahead; i++)
            need(s, plan->covers.at[covers.first + i], furthest);
        for (uint32_t i = 0; i < command->bindings.count; i++) {
            const solder_binding *binding = &plan->bindings.at[command->bindings.first + i];
            need(s,
                 binding->tensor != SOLDER_NONE ? binding->tensor
                                                : plan->scratch.at[binding->scratch].encodes,
                 furthest);
        }
    }
}

/* The allocator never frees a result that nothing reads, and would once something did. */
static bool ends_too_soon(const LifetimeScan *s, const Lifetime *lifetime)
{
    return lifetime->last_use != SOLDER_NONE && lifetime->needed_until >= lifetime->last_use &&
           !s->index->entries.at[lifetime->storage].tensor->data;
}

static int compare_ends(const void *left, const void *right)
{
    const Lifetime *a = left, *b = right;
    return a->needed_until != b->needed_until ? a->needed_until - b->needed_until
                                              : a->storage - b->storage;
}

static void list_keeps(const LifetimeScan *s, Pool *pool, Keeps *keeps)
{
    const IndexedTensor *entries = s->index->entries.at;
    uint32_t count = 0;
    for (uint32_t id = 0; id < s->index->entries.count; id++)
        if (ends_too_soon(s, &s->lifetimes[id]))
            s->lifetimes[count++] = s->lifetimes[id];
    if (!RESERVE(pool, keeps, count))
        return;
    qsort(s->lifetimes, count, sizeof *s->lifetimes, compare_ends);
    for (const Lifetime *each = s->lifetimes; each < s->lifetimes + count; each++)
        keeps->at[keeps->count++] =
            (solder_ggml_keep){entries[each->storage].tensor, entries[each->needed_until].tensor};
}

void solder_list_lifetimes(solder_ggml *fusion, struct ggml_cgraph *graph, Pool *pool, Keeps *keeps)
{
    Pool own = solder_pool(NULL);
    TensorIndex index;
    Planned planned;
    if (solder_fusion_plan(fusion, graph, false, &own, &index, &planned) == SOLDER_OK) {
        const LifetimeScan s = {&index, planned.plan, planned.graph->tensors.at,
                                solder_pool_alloc(&own, index.entries.count, sizeof(Lifetime))};
        if (s.lifetimes) {
            find_last_uses(&s);
            find_needs(&s);
            list_keeps(&s, pool, keeps);
        }
    }
    solder_planned_release(&planned);
    solder_pool_release(&own);
}
