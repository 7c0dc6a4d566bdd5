/* Before allocation: the order of the nodes, and the lifetimes that let the groups survive it. */
#include "runtime/base/error.h"
#include "runtime/graph/plan.h"
#include "runtime/host/ggml/fusion.h"

typedef struct {
    solder_ggml *fusion;
    Pool *pool;
    const TensorIndex *index;
    const solder_plan *plan;
    const solder_tensor *tensors;
    /* By id. Nodes that compute are at 1, 3, 5 and so on, and the rest in the gaps between. */
    uint32_t *turns;
    uint32_t turn_count;
} Reordering;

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
        for (size_t i = 0; i < GGML_MAX_SRC; i++) {
            const solder_id src = s->index->entries.at[id].src[i];
            if (is_earlier_node(s, src, id) && s->turns[src] > s->turns[id])
                s->turns[id] = (s->turns[src] + 1) & ~1U;
        }
    }
}

/* Moves those up that are needed sooner. The plan orders nodes by the bytes that they touch, and
 * ggml by their operands; returns a node that would follow its user for all that, or SOLDER_NONE.
 */
static solder_id hoist_operands(const Reordering *s)
{
    for (int32_t node = s->index->node_count; node-- > 0;) {
        const solder_id id = s->index->nodes[node];
        for (size_t i = 0; i < GGML_MAX_SRC; i++) {
            const solder_id src = s->index->entries.at[id].src[i];
            if (!is_earlier_node(s, src, id) || s->turns[src] <= s->turns[id])
                continue;
            if (computes(s, src))
                return src;
            s->turns[src] = s->turns[id] & ~1U;
        }
    }
    return SOLDER_NONE;
}

/* A stable counting sort. */
static bool sort_by_turn(const Reordering *s, struct ggml_tensor **nodes)
{
    const TensorIndex *index = s->index;
    uint32_t *starts = solder_pool_zeroed(s->pool, (size_t)s->turn_count + 1, sizeof *starts);
    if (!starts)
        return false;
    for (int32_t node = 0; node < index->node_count; node++)
        starts[s->turns[index->nodes[node]] + 1]++;
    for (uint32_t turn = 0; turn < s->turn_count; turn++)
        starts[turn + 1] += starts[turn];
    for (int32_t node = 0; node < index->node_count; node++) {
        const solder_id id = index->nodes[node];
        nodes[starts[s->turns[id]]++] = index->entries.at[id].tensor;
    }
    return true;
}

/* For each storage, the turn after which the allocator may give its bytes away. */
static uint32_t *find_last_turns(const Reordering *s)
{
    uint32_t *last = solder_pool_zeroed(s->pool, s->index->entries.count, sizeof *last);
    for (int32_t node = 0; last && node < s->index->node_count; node++) {
        const solder_id id = s->index->nodes[node];
        for (size_t i = 0; i < GGML_MAX_SRC; i++) {
            const solder_id src = s->index->entries.at[id].src[i];
            if (src != SOLDER_NONE && last[s->tensors[src].base] < s->turns[id])
                last[s->tensors[src].base] = s->turns[id];
        }
    }
    return last;
}

/* A kernel holds all its bindings at once, so none may make way for another. */
static bool keep_bindings(const Reordering *s, const solder_command *command, uint32_t *last_turns)
{
    const solder_id end = solder_command_node_id(command);
    const IndexedTensor *entries = s->index->entries.at;
    for (uint32_t i = 0; i < command->bindings.count; i++) {
        const solder_binding *binding = &s->plan->bindings.at[command->bindings.first + i];
        const solder_id bound = binding->tensor != SOLDER_NONE
                                    ? binding->tensor
                                    : s->plan->scratch.at[binding->scratch].encodes;
        const solder_id base = bound == SOLDER_NONE ? end : s->tensors[bound].base;
        struct ggml_tensor *storage = entries[base].tensor;
        if (base == end || storage->data || last_turns[base] > s->turns[end])
            continue;
        last_turns[base] = s->turns[end] + 1;
        if (!PUSH(&s->fusion->pool, &s->fusion->keeps,
                  (solder_ggml_keep){storage, entries[end].tensor}))
            return false;
    }
    return true;
}

static bool list_keeps(const Reordering *s)
{
    uint32_t *last_turns = find_last_turns(s);
    if (!last_turns)
        return false;
    for (uint32_t i = 0; i < s->plan->commands.count; i++) {
        const solder_command *command = &s->plan->commands.at[i];
        if (command->kernel != SOLDER_KERNEL_NODE && !keep_bindings(s, command, last_turns))
            return false;
    }
    return true;
}

static solder_status reordering(Reordering *s, struct ggml_cgraph *graph)
{
    const solder_plan *plan = s->plan;
    solder_error *error = &s->fusion->error;
    s->tensors = plan->graph->tensors.at;
    s->turn_count = 2 * plan->covers.count + 1;
    s->turns = solder_pool_zeroed(s->pool, s->index->entries.count, sizeof *s->turns);
    if (!s->turns)
        return solder_fail_memory(error);
    for (uint32_t i = 0; i < plan->covers.count; i++)
        s->turns[plan->covers.at[i]] = 2 * i + 1;
    place_idle_nodes(s);
    const solder_id late = hoist_operands(s);
    if (late != SOLDER_NONE)
        return solder_fail(error, SOLDER_INVALID,
                           "in plan order, tensor %d (%.64s) would follow a node that names it",
                           late, s->index->entries.at[late].tensor->name);
    return list_keeps(s) && sort_by_turn(s, ggml_graph_nodes(graph)) ? SOLDER_OK
                                                                     : solder_fail_memory(error);
}

solder_status solder_ggml_reorder(solder_ggml *fusion, struct ggml_cgraph *graph)
{
    Pool pool = solder_pool(fusion->options.allocator);
    TensorIndex index;
    Planned planned;
    fusion->keeps.count = 0;
    solder_status status = solder_fusion_plan(fusion, graph, false, &pool, &index, &planned);
    if (status == SOLDER_OK)
        status = reordering(&(Reordering){fusion, &pool, &index, .plan = planned.plan}, graph);
    if (status != SOLDER_OK)
        fusion->keeps.count = 0;
    solder_planned_release(&planned);
    solder_pool_release(&pool);
    return status;
}

const solder_ggml_keep *solder_ggml_keep_alive(const solder_ggml *fusion, size_t *count)
{
    *count = fusion->keeps.count;
    return fusion->keeps.at;
}
