#include "gen/tools/plan/dataflow.h"

#include "runtime/graph/graph.h"
#include "runtime/graph/window.h"

typedef LIST(solder_id) Writers;

typedef struct {
    Arena *arena;
    const solder_tensor *tensors;
    NodeFlow *nodes;
    Writers *writers; /* by storage, so far */
} Tracer;

/* Edges are not the whole order: attention reads the cache that set_rows has just written. Looking
 * only at the latest writes keeps thousands of writes to one cache from taking quadratic time. */
static solder_id source_of(const Tracer *t, solder_id id)
{
    enum { LATEST = 256 };
    const solder_tensor *tensor = &t->tensors[id];
    const Writers *all = &t->writers[tensor->base];
    for (size_t back = 1; back <= all->count && back <= LATEST; back++)
        if (solder_windows_overlap(&t->tensors[all->at[all->count - back]], tensor))
            return all->at[all->count - back];
    return tensor->origin;
}

static void trace_node(const Tracer *t, solder_id id)
{
    const solder_tensor *node = &t->tensors[id];
    for (size_t i = 0; i < node->src_count; i++) {
        if (!(node->reads >> i & 1))
            continue;
        const Read read = {source_of(t, node->src[i]), node->src[i], id};
        APPEND(t->arena, &t->nodes[id].inputs, read);
        APPEND(t->arena, &t->nodes[read.source].readers, read);
    }
    APPEND(t->arena, &t->writers[node->base], id);
}

static void mark_group(const Tracer *t, const solder_plan *plan, size_t group)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, group, &count);
    for (size_t i = 0; i < count; i++) {
        t->nodes[covers[i]].group = group;
        t->nodes[covers[i]].fused = solder_plan_group_rule(plan, group) != NULL;
    }
}

static void mark_stores(const Tracer *t, const solder_command *command)
{
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_id tensor = solder_binding_tensor(binding);
        if (solder_binding_access(binding) == SOLDER_WRITE && tensor != SOLDER_NONE)
            t->nodes[t->tensors[tensor].origin].stored = true;
    }
}

const NodeFlow *trace_dataflow(Arena *arena, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const size_t count = solder_graph_count(graph);
    const Tracer t = {arena, graph->tensors.at, arena_alloc(arena, count, sizeof(NodeFlow)),
                      arena_alloc(arena, count, sizeof(Writers))};
    for (solder_id id = 0; (size_t)id < count; id++) {
        if (t.tensors[id].flags & SOLDER_COMPUTES)
            trace_node(&t, id);
        if (t.tensors[id].flags & SOLDER_OUTPUT)
            t.nodes[t.tensors[id].origin].output = true;
    }
    for (size_t group = 0; group < solder_plan_group_count(plan); group++)
        mark_group(&t, plan, group);
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        mark_stores(&t, solder_plan_at(plan, i));
    return t.nodes;
}
