/* Before allocation: the order of the nodes, and the lifetimes that let the groups survive it. Both
 * are worked out from a description that has no sizes, and are kept for each structure. */
#include "runtime/base/error.h"
#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/structure.h"
#include "runtime/plan/outline.h"

struct Topology {
    Pool pool;
    Topology *next;
    uint64_t serial;
    Structure structure;
    solder_id *order; /* of all nodes */
    const Hold *holds;
    uint32_t hold_count;
    VECTOR(solder_ggml_group) groups;
};

typedef struct {
    Topology *topology;
    Pool *pool; /* for what is not kept */
    const TensorIndex *index;
    const solder_tensor *tensors;
    Outline outline;
    /* By id. Nodes that compute are at 1, 3, 5 and so on, and the rest in the gaps between. */
    uint32_t *turns;
} Reordering;

/* ---- The order of all nodes, from that of those that compute ---- */

static bool computes(const Reordering *s, solder_id id)
{
    return s->tensors[id].flags & SOLDER_COMPUTES;
}

static bool is_earlier_node(const Reordering *s, solder_id operand, solder_id id)
{
    return operand != SOLDER_NONE && operand != id &&
           s->index->entries.at[operand].node != NOT_A_NODE;
}

/* A node that computes nothing stays behind the one that it followed, and behind its operands. */
static void place_idle_nodes(const Reordering *s)
{
    uint32_t gap = 0;
    for (int32_t node = 0; node < s->index->node_count; node++) {
        const solder_id id = s->index->nodes[node];
        if (computes(s, id)) {
            gap = s->turns[id] + 1;
            continue;
        }
        s->turns[id] = gap;
        const IndexedTensor *entry = &s->index->entries.at[id];
        for (int32_t i = 0; i < entry->operands; i++)
            if (is_earlier_node(s, entry->src[i], id) && s->turns[entry->src[i]] > s->turns[id])
                s->turns[id] = (s->turns[entry->src[i]] + 1) & ~1U;
    }
}

/* Moves those up that are needed sooner. The planner orders nodes by the bytes that they touch, and
 * ggml by their operands; returns a node that would follow its user for all that, or SOLDER_NONE.
 */
static solder_id hoist_operands(const Reordering *s)
{
    for (int32_t node = s->index->node_count; node-- > 0;) {
        const solder_id id = s->index->nodes[node];
        const IndexedTensor *entry = &s->index->entries.at[id];
        for (int32_t i = 0; i < entry->operands; i++) {
            const solder_id src = entry->src[i];
            if (src == SOLDER_NONE || s->turns[src] <= s->turns[id])
                continue;
            if (computes(s, src))
                return src;
            s->turns[src] = s->turns[id] & ~1U;
        }
    }
    return SOLDER_NONE;
}

/* A stable counting sort. Returns, by turn, the place that follows that turn's nodes; or NULL. */
static const uint32_t *sort_by_turn(const Reordering *s)
{
    const TensorIndex *index = s->index;
    const uint32_t turn_count = 2 * s->outline.order.count + 1;
    Topology *topology = s->topology;
    uint32_t *starts = solder_pool_zeroed(s->pool, (size_t)turn_count + 1, sizeof *starts);
    topology->order =
        solder_pool_alloc(&topology->pool, (size_t)index->node_count, sizeof *topology->order);
    if (!starts || !topology->order)
        return NULL;
    for (int32_t node = 0; node < index->node_count; node++)
        starts[s->turns[index->nodes[node]] + 1]++;
    for (uint32_t turn = 0; turn < turn_count; turn++)
        starts[turn + 1] += starts[turn];
    for (int32_t node = 0; node < index->node_count; node++)
        topology->order[starts[s->turns[index->nodes[node]]]++] = index->nodes[node];
    return starts;
}

static bool place_groups(const Reordering *s, const uint32_t *ends)
{
    Topology *topology = s->topology;
    if (!RESERVE(&topology->pool, &topology->groups, s->outline.groups.count))
        return false;
    for (uint32_t i = 0; i < s->outline.groups.count; i++) {
        const OutlineGroup *group = &s->outline.groups.at[i];
        topology->groups.at[topology->groups.count++] =
            (solder_ggml_group){group->rule, (int)ends[s->turns[group->first]] - 1,
                                (int)ends[s->turns[group->last]] - 1};
    }
    return true;
}

/* ---- A new structure ---- */

static solder_status follow_outline(Reordering *s, solder_error *error)
{
    s->turns = solder_pool_zeroed(s->pool, s->index->entries.count, sizeof *s->turns);
    if (!s->turns)
        return solder_fail_memory(error);
    for (uint32_t i = 0; i < s->outline.order.count; i++)
        s->turns[s->outline.order.at[i]] = 2 * i + 1;
    place_idle_nodes(s);
    const solder_id late = hoist_operands(s);
    if (late != SOLDER_NONE)
        return solder_fail(error, SOLDER_INVALID,
                           "in plan order, tensor %d (%.64s) would follow a node that names it",
                           late, s->index->entries.at[late].tensor->name);
    const uint32_t *ends = sort_by_turn(s);
    Topology *topology = s->topology;
    topology->hold_count = s->outline.holds.count;
    topology->holds =
        solder_pool_copy(&topology->pool, s->outline.holds.at, topology->hold_count * sizeof(Hold));
    return ends && place_groups(s, ends) && topology->holds ? SOLDER_OK : solder_fail_memory(error);
}

/* The matchers of version 0.1 cannot do without sizes. */
static bool needs_sizes(const solder_ggml *fusion)
{
    return !(fusion->rules->abi & SOLDER_MATCHES_STRUCTURE);
}

static solder_status fill_topology(solder_ggml *fusion, struct ggml_cgraph *graph,
                                   Topology *topology)
{
    static const OutlineOrder orders[] = {[SOLDER_GGML_GROUPED] = GROUPED,
                                          [SOLDER_GGML_CONCURRENT] = IN_WAVES,
                                          [SOLDER_GGML_UNCHANGED] = AS_LISTED};
    const solder_plan_options options = solder_fusion_options(fusion, false);
    Pool pool = solder_pool(fusion->options.allocator);
    Reordering s = {.topology = topology, .pool = &pool, .index = &topology->structure.index};
    solder_graph *described;
    solder_status status = solder_describe(&fusion->describer, graph, s.index, "ggml",
                                           needs_sizes(fusion), &described, &fusion->error);
    if (status == SOLDER_OK) {
        s.tensors = described->tensors.at;
        status = solder_outline(&s.outline, &pool, fusion->planner, described, &options,
                                orders[fusion->options.order], &fusion->error);
    }
    if (status == SOLDER_OK)
        status = follow_outline(&s, &fusion->error);
    if (status == SOLDER_OK && !solder_structure_take(&topology->structure, &topology->pool,
                                                      &fusion->describer.abi, graph))
        status = solder_fail_memory(&fusion->error);
    solder_graph_destroy(described);
    solder_pool_release(&pool);
    return status;
}

/* ---- The structures that are kept ---- */

static void discard_topologies(Topology **link)
{
    while (*link) {
        Topology *topology = *link;
        *link = topology->next;
        solder_pool_release(&topology->pool);
    }
}

void solder_forget_topologies(solder_ggml *fusion)
{
    discard_topologies(&fusion->topologies);
    fusion->reordered = NULL;
}

static Topology *bring_to_front(solder_ggml *fusion, Topology **link)
{
    Topology *topology = *link;
    *link = topology->next;
    topology->next = fusion->topologies;
    return fusion->topologies = topology;
}

static Topology *keep_topology(solder_ggml *fusion, Topology *topology)
{
    Topology **link = &fusion->topologies;
    for (int64_t kept = 1, nodes = topology->structure.index.node_count; *link;
         link = &(*link)->next)
        if (!solder_cache_has_room(++kept, nodes += (*link)->structure.index.node_count))
            break;
    discard_topologies(link);
    topology->serial = ++fusion->topology_count;
    return bring_to_front(fusion, &(Topology *){topology});
}

/* Returns NULL after noting why. */
static Topology *index_and_find(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    Pool pool = solder_pool(fusion->options.allocator);
    Topology *fresh = solder_pool_alloc(&pool, 1, sizeof *fresh);
    if (!fresh) {
        solder_fail_memory(&fusion->error);
        return NULL;
    }
    *fresh = (Topology){.pool = pool};
    TensorIndex *index = &fresh->structure.index;
    if (solder_index_tensors(index, &fresh->pool, graph, fusion->pins_in_place, &fusion->error) ==
        SOLDER_OK) {
        for (Topology **link = &fusion->topologies; *link; link = &(*link)->next) {
            if (solder_structure_follow(&(*link)->structure, graph, index)) {
                discard_topologies(&fresh);
                return bring_to_front(fusion, link);
            }
        }
        if (fill_topology(fusion, graph, fresh) == SOLDER_OK)
            return keep_topology(fusion, fresh);
    }
    discard_topologies(&fresh);
    return NULL;
}

static Topology *find_topology(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    if (needs_sizes(fusion))
        solder_forget_topologies(fusion);
    for (Topology **link = &fusion->topologies; *link; link = &(*link)->next)
        if (solder_structure_is(&(*link)->structure, graph))
            return bring_to_front(fusion, link);
    return index_and_find(fusion, graph);
}

/* ---- The calls ---- */

/* While llama.cpp works out what fits, its weights have a buffer and no data. */
static bool is_left_to_allocator(const struct ggml_tensor *tensor)
{
    return !tensor->data && !tensor->buffer;
}

solder_status solder_ggml_reorder(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    fusion->keeps.count = 0;
    fusion->reordered = NULL;
    const Topology *topology = find_topology(fusion, graph);
    if (!topology)
        return fusion->error.status;
    if (!RESERVE(&fusion->pool, &fusion->keeps, topology->hold_count))
        return solder_fail_memory(&fusion->error);

    const TensorIndex *index = &topology->structure.index;
    const IndexedTensor *entries = index->entries.at;
    for (uint32_t i = 0; i < topology->hold_count; i++) {
        const Hold hold = topology->holds[i];
        if (is_left_to_allocator(entries[hold.storage].tensor))
            fusion->keeps.at[fusion->keeps.count++] =
                (solder_ggml_keep){entries[hold.storage].tensor, entries[hold.until].tensor};
    }
    struct ggml_tensor **nodes = ggml_graph_nodes(graph);
    for (int32_t node = 0; node < index->node_count; node++)
        nodes[node] = entries[topology->order[node]].tensor;
    fusion->reordered = topology;
    fusion->error.status = SOLDER_OK;
    fusion->error.message[0] = '\0';
    return SOLDER_OK;
}

const solder_ggml_keep *solder_ggml_keep_alive(const solder_ggml *fusion, size_t *count)
{
    *count = fusion->keeps.count;
    return fusion->keeps.at;
}

const solder_ggml_group *solder_ggml_groups(const solder_ggml *fusion, size_t *count)
{
    *count = fusion->reordered ? fusion->reordered->groups.count : 0;
    return fusion->reordered ? fusion->reordered->groups.at : NULL;
}

uint64_t solder_topology_serial(const solder_ggml *fusion)
{
    return fusion->reordered ? fusion->reordered->serial : 0;
}
