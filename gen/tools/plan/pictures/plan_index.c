#include "gen/tools/plan/pictures/plan_index.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/markup.h"
#include "runtime/graph/window.h"

enum { NAME_WIDTH = 26 };

typedef LIST(solder_id) Writers;

/* Edges are not the whole order: attention reads the cache that set_rows has just written. Looking
 * only at the latest writes keeps thousands of writes to one cache from taking quadratic time. */
static solder_id source_of(const PlanIndex *index, const Writers *writers, solder_id id)
{
    enum { LATEST = 256 };
    const solder_tensor *tensor = &index->tensors[id];
    const Writers *all = &writers[tensor->base];
    for (size_t back = 1; back <= all->count && back <= LATEST; back++)
        if (solder_windows_overlap(&index->tensors[all->at[all->count - back]], tensor))
            return all->at[all->count - back];
    return tensor->origin;
}

static void trace_node(PlanIndex *index, Writers *writers, solder_id id)
{
    const solder_tensor *node = &index->tensors[id];
    for (size_t i = 0; i < node->src_count; i++) {
        if (!(node->reads >> i & 1))
            continue;
        const Read read = {source_of(index, writers, node->src[i]), node->src[i], id};
        APPEND(index->arena, &index->nodes[id].inputs, read);
        APPEND(index->arena, &index->nodes[read.source].readers, read);
    }
    APPEND(index->arena, &writers[node->base], id);
}

static void mark_stores(PlanIndex *index, const solder_command *command)
{
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_id tensor = solder_binding_tensor(binding);
        if (solder_binding_access(binding) == SOLDER_WRITE && tensor != SOLDER_NONE)
            index->nodes[index->tensors[tensor].origin].stored = true;
    }
}

const PlanIndex *plan_index_new(Arena *arena, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const size_t count = solder_graph_count(graph);
    PlanIndex *index = NEW(arena, PlanIndex);
    *index = (PlanIndex){arena, plan, graph, graph->tensors.at,
                         arena_alloc(arena, count, sizeof(NodeFacts))};

    Writers *writers = arena_alloc(arena, count, sizeof *writers);
    for (solder_id id = 0; (size_t)id < count; id++) {
        if (index->tensors[id].flags & SOLDER_COMPUTES)
            trace_node(index, writers, id);
        if (index->tensors[id].flags & SOLDER_OUTPUT)
            index->nodes[index->tensors[id].origin].output = true;
    }
    for (size_t group = 0, size; group < solder_plan_group_count(plan); group++) {
        const solder_id *covers = solder_plan_group_covers(plan, group, &size);
        for (size_t i = 0; i < size; i++)
            index->nodes[covers[i]].group = group;
    }
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        mark_stores(index, solder_plan_at(plan, i));
    return index;
}

bool plan_index_covers(const PlanIndex *index, size_t group, solder_id tensor)
{
    return (index->tensors[tensor].flags & SOLDER_COMPUTES) && index->nodes[tensor].group == group;
}

const char *plan_index_op(const PlanIndex *index, solder_id tensor)
{
    const char *op = tensor_op(index->graph, tensor);
    return clipped(index->arena, *op ? op : "?", NAME_WIDTH);
}

const char *plan_index_shape(const PlanIndex *index, solder_id tensor)
{
    return arena_format(index->arena, "%s%s",
                        clipped(index->arena, tensor_type(index->graph, tensor), NAME_WIDTH),
                        shape_phrase(index->arena, index->tensors[tensor].ne));
}

const char *plan_index_name(const PlanIndex *index, solder_id tensor)
{
    const char *name = clipped(index->arena, index->graph->details.at[tensor].name, NAME_WIDTH);
    return arena_format(index->arena, "#%d%s%s", tensor, *name ? " " : "", name);
}

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 29;
}

static uint64_t mixed_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mixed(hash, (unsigned char)*text);
    return hash;
}

static uint64_t mixed_shape(uint64_t hash, const solder_tensor *tensor)
{
    for (size_t i = 0; i < SOLDER_MAX_RANK; i++)
        hash = mixed(hash, (uint64_t)tensor->ne[i]);
    return mixed(hash, tensor->type);
}

uint64_t group_shape_hash(const PlanIndex *index, size_t group)
{
    const char *rule = solder_plan_group_rule(index->plan, group);
    uint64_t hash = mixed_text(0, rule ? rule : "");
    size_t count;
    const solder_id *covers = solder_plan_group_covers(index->plan, group, &count);
    for (size_t i = 0; i < count; i++) {
        const solder_tensor *node = &index->tensors[covers[i]];
        hash = mixed_shape(mixed_text(hash, tensor_op(index->graph, covers[i])), node);
        hash = mixed(hash, index->nodes[covers[i]].stored);
    }
    return hash;
}

uint64_t group_identity_hash(const PlanIndex *index, size_t group)
{
    uint64_t hash = group_shape_hash(index, group);
    size_t count;
    const solder_id *covers = solder_plan_group_covers(index->plan, group, &count);
    for (size_t i = 0; i < count; i++) {
        const ReadList *inputs = &index->nodes[covers[i]].inputs;
        for (size_t j = 0; j < inputs->count; j++) {
            size_t from = 0;
            while (from < count && covers[from] != inputs->at[j].source)
                from++;
            hash = mixed_shape(mixed(hash, from), &index->tensors[inputs->at[j].tensor]);
        }
    }
    return hash;
}
