/* Planning after allocation, and the plans that are kept. */
#include "runtime/base/error.h"
#include "runtime/graph/graph.h"
#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/graph_snapshot.h"

#include <solder/memory.h>

/* A graph may come in hundreds of small slices, or in one piece. */
enum { FEWEST_KEPT_PLANS = 4, MOST_KEPT_PLANS = 512, MOST_KEPT_NODES = 1 << 15 };

struct CachedPlan {
    Pool pool;
    CachedPlan *next;
    uint64_t uid;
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

static void discard_from(const solder_ggml *fusion, CachedPlan **link)
{
    while (*link) {
        CachedPlan *cached = *link;
        *link = cached->next;
        detach(fusion, cached);
        solder_planned_release(&cached->planned);
        solder_pool_release(&cached->pool);
    }
}

void solder_ggml_forget(solder_ggml *fusion)
{
    discard_from(fusion, &fusion->cache);
}

static void discard_oldest(solder_ggml *fusion)
{
    CachedPlan **link = &fusion->cache;
    for (int64_t plans = 0, nodes = 0; *link && plans < MOST_KEPT_PLANS; link = &(*link)->next) {
        nodes += (*link)->snapshot.index.node_count;
        if (++plans > FEWEST_KEPT_PLANS && nodes > MOST_KEPT_NODES)
            break;
    }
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
    if (status == SOLDER_OK && placed && solder_plan_scratch_count(cached->planned.plan) > 0)
        status = solder_plan_assign_memory(cached->planned.plan, &fusion->error);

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
        solder_ggml_forget(fusion);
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
    fusion->cache = cached;
    fusion->error = cached->error;
    if (!link)
        discard_oldest(fusion);
    return cached->planned.plan;
}

void **solder_ggml_attachment(solder_ggml *fusion)
{
    return &fusion->cache->attachment;
}
