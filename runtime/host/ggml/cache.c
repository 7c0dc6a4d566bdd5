/* Planning after allocation, and the plans that are kept. */
#include "runtime/base/error.h"
#include "runtime/graph/plan.h"
#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/graph_snapshot.h"

#include <solder/memory.h>

struct CachedPlan {
    Pool pool;
    CachedPlan *next;
    uint64_t uid;
    uint64_t uses;
    Planned planned;
    GraphSnapshot snapshot;
    bool comparable;    /* the snapshot is complete */
    solder_error error; /* why the plan is the unfused one */
    void *attachment;
};

static void detach(const solder_ggml *fusion, CachedPlan *cached)
{
    if (cached->attachment && fusion->options.detach)
        fusion->options.detach(fusion->options.host, cached->attachment);
    cached->attachment = NULL;
}

/* A group has its rule's own name, so the addresses are enough to compare. */
static uint64_t count_fired(const CachedPlan *cached, const char *rule)
{
    const solder_plan *plan = cached->planned.plan;
    uint64_t groups = 0;
    for (uint32_t i = 0; cached->uses > 0 && i < plan->groups.count; i++)
        groups += plan->groups.at[i].rule == rule;
    return groups * cached->uses;
}

uint64_t solder_ggml_fired(const solder_ggml *fusion, const char *rule)
{
    const solder_rules *rules = fusion->rules;
    uint64_t fired = 0;
    for (size_t i = 0; i < rules->count; i++) {
        if (rule && strcmp(rules->rules[i]->name, rule) != 0)
            continue;
        fired += fusion->fired[i];
        for (const CachedPlan *cached = fusion->cache; cached; cached = cached->next)
            fired += count_fired(cached, rules->rules[i]->name);
    }
    return fired;
}

static void keep_counts(const solder_ggml *fusion, const CachedPlan *cached)
{
    const solder_plan *plan = cached->planned.plan;
    const solder_rules *rules = fusion->rules;
    for (uint32_t i = 0; cached->uses > 0 && i < plan->groups.count; i++) {
        if (!plan->groups.at[i].rule)
            continue;
        size_t rule = 0;
        while (rules->rules[rule]->name != plan->groups.at[i].rule)
            rule++;
        fusion->fired[rule] += cached->uses;
    }
}

static void discard_from(const solder_ggml *fusion, CachedPlan **link)
{
    while (*link) {
        CachedPlan *cached = *link;
        *link = cached->next;
        keep_counts(fusion, cached);
        detach(fusion, cached);
        solder_planned_release(&cached->planned);
        solder_pool_release(&cached->pool);
    }
}

void solder_ggml_forget(solder_ggml *fusion)
{
    discard_from(fusion, &fusion->cache);
    solder_forget_topologies(fusion);
}

static void discard_oldest(solder_ggml *fusion)
{
    CachedPlan **link = &fusion->cache;
    for (int64_t plans = 0, nodes = 0; *link; link = &(*link)->next)
        if (!solder_cache_has_room(++plans, nodes += (*link)->snapshot.index.node_count))
            break;
    discard_from(fusion, link);
}

/* ---- Finding a plan ---- */

static bool adopt_graph(const solder_ggml *fusion, CachedPlan *cached, struct ggml_cgraph *graph)
{
    if (cached->error.status != SOLDER_OK ||
        !solder_snapshot_follow(&cached->snapshot, &fusion->options, graph))
        return false;
    detach(fusion, cached);
    solder_graph *described = cached->planned.graph;
    for (uint32_t id = 0; id < described->details.count; id++)
        described->details.at[id].host = cached->snapshot.tensors[id].tensor;
    return true;
}

/* Each way of comparing is tried on all plans before the next, which costs more. */
static CachedPlan **find_cached(solder_ggml *fusion, struct ggml_cgraph *graph, uint64_t uid)
{
    CachedPlan **link;
    for (link = &fusion->cache; uid && *link; link = &(*link)->next)
        if ((*link)->comparable && (*link)->uid == uid)
            return link;
    for (link = &fusion->cache; *link; link = &(*link)->next)
        if ((*link)->comparable && solder_snapshot_is(&(*link)->snapshot, &fusion->options, graph))
            return link;
    for (link = &fusion->cache; *link; link = &(*link)->next)
        if ((*link)->comparable && adopt_graph(fusion, *link, graph))
            return link;
    return NULL;
}

/* ---- Making one ---- */

static solder_status fill_fused(solder_ggml *fusion, struct ggml_cgraph *graph, CachedPlan *cached)
{
    const TensorIndex *index = &cached->snapshot.index;
    const bool placed = !fusion->moves_tensors;
    solder_status status = solder_fusion_plan(fusion, graph, placed, &cached->pool,
                                              &cached->snapshot.index, &cached->planned);
#ifndef SOLDER_WITHOUT_SCRATCH
    if (status == SOLDER_OK && placed && solder_plan_scratch_count(cached->planned.plan) > 0)
        status = solder_plan_assign_memory(cached->planned.plan, &fusion->error);
#endif

    /* A fault in the graph will be there next time too, which a want of memory may not. */
    if (index->complete && status != SOLDER_NO_MEMORY)
        cached->comparable =
            solder_snapshot_take(&cached->snapshot, &cached->pool, &fusion->options, graph,
                                 status == SOLDER_OK ? cached->planned.plan : NULL);
    return status;
}

static bool fill_unfused(solder_ggml *fusion, struct ggml_cgraph *graph, Planned *planned)
{
    solder_planned_release(planned);
    planned->graph = solder_describe_blindly(&fusion->describer, graph);
    return planned->graph && solder_planner_plan(fusion->planner, planned->graph, NULL,
                                                 &planned->plan, NULL) == SOLDER_OK;
}

static CachedPlan *open_cached(const solder_ggml *fusion)
{
    Pool pool = solder_pool(fusion->options.allocator);
    CachedPlan *cached = solder_pool_alloc(&pool, 1, sizeof *cached);
    if (cached)
        *cached = (CachedPlan){.pool = pool};
    return cached;
}

static CachedPlan *cache_afresh(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    CachedPlan *cached = open_cached(fusion);
    const solder_status status =
        cached ? fill_fused(fusion, graph, cached) : solder_fail_memory(&fusion->error);
    if (status == SOLDER_OK)
        return cached;
    if (status == SOLDER_NO_MEMORY) {
        discard_from(fusion, &cached);
        discard_from(fusion, &fusion->cache);
        cached = open_cached(fusion);
    }
    if (cached && fill_unfused(fusion, graph, &cached->planned))
        cached->error = fusion->error;
    else
        discard_from(fusion, &cached);
    return cached;
}

const solder_plan *solder_ggml_plan(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    const solder_ggml_options *options = &fusion->options;
    const uint64_t uid = options->uid ? options->uid(options->host, graph) : 0;
    CachedPlan **link = find_cached(fusion, graph, uid);
    CachedPlan *cached = link ? *link : cache_afresh(fusion, graph);
    if (!cached) {
        solder_fail_memory(&fusion->error);
        return NULL;
    }
    if (link)
        *link = cached->next;
    cached->next = fusion->cache;
    cached->uid = uid;
    cached->uses++;
    fusion->cache = cached;
    fusion->error = cached->error;
    if (!link)
        discard_oldest(fusion);
    return cached->planned.plan;
}

bool solder_has_cached_plan(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    return find_cached(fusion, graph, 0) != NULL;
}

uint64_t solder_plan_uses(const solder_ggml *fusion)
{
    return fusion->cache->uses;
}

void **solder_ggml_attachment(solder_ggml *fusion)
{
    return &fusion->cache->attachment;
}
