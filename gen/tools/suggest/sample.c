#include "gen/tools/suggest/sample.h"

#include <string.h>

const Group *list_groups(Arena *arena, const solder_plan *plan)
{
    Group *groups = arena_alloc(arena, solder_plan_group_count(plan), sizeof *groups);
    for (size_t i = 0; i < solder_plan_group_count(plan); i++) {
        size_t count;
        const solder_id *covers = solder_plan_group_covers(plan, i, &count);
        solder_id *copy = arena_alloc(arena, count, sizeof *copy);
        memcpy(copy, covers, count * sizeof *copy);
        groups[i] = (Group){{copy, count}, .rule = solder_plan_group_rule(plan, i)};
    }
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        groups[solder_command_group(solder_plan_at(plan, i))].commands++;
    return groups;
}

Sample *sample_new(Arena *arena, const OpTable *table, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const size_t tensors = solder_graph_count(graph);
    Sample *sample = NEW(arena, Sample);
    *sample = (Sample){.graph = graph,
                       .table = table,
                       .placed = solder_plan_is_placed(plan),
                       .nodes = trace_dataflow(arena, plan),
                       .groups = list_groups(arena, plan),
                       .commands = solder_plan_count(plan),
                       .visited = arena_alloc(arena, tensors, sizeof(uint32_t))};
    return sample;
}

const Op *sample_op(const Sample *sample, solder_id tensor)
{
    const solder_op op = tensor_at(sample->graph, tensor)->op;
    return op < SOLDER_OP_FIRST ? NULL : &sample->table->ops.at[op - SOLDER_OP_FIRST];
}

int find_node(NodeSet nodes, solder_id node)
{
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.at[i] == node)
            return (int)i;
    return -1;
}

static uint32_t reads_within(const Sample *sample, NodeSet nodes, solder_id node)
{
    uint32_t count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const ReadList *inputs = &sample->nodes[nodes.at[i]].inputs;
        for (size_t k = 0; k < inputs->count; k++)
            count += inputs->at[k].source == node;
    }
    return count;
}

bool must_be_stored(const Sample *sample, NodeSet nodes, solder_id node)
{
    const NodeFlow *flow = &sample->nodes[node];
    const uint32_t reads = reads_within(sample, nodes, node);
    return flow->output || reads == 0 || flow->readers.count > reads;
}

int64_t bytes_saved(const Sample *sample, NodeSet nodes)
{
    int64_t saved = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const uint32_t reads = reads_within(sample, nodes, nodes.at[i]);
        if (reads > 0)
            saved += tensor_at(sample->graph, nodes.at[i])->bytes *
                     (reads + !must_be_stored(sample, nodes, nodes.at[i]));
    }
    return saved;
}

typedef struct {
    Sample *sample;
    NodeSet nodes;
    solder_id earliest;
    int budget;
} Walk;

static bool leads_back(Walk *walk, solder_id from, bool is_outside)
{
    const ReadList *inputs = &walk->sample->nodes[from].inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const solder_id source = inputs->at[i].source;
        if (source < walk->earliest || walk->sample->visited[source] == walk->sample->searches)
            continue;
        if (find_node(walk->nodes, source) >= 0) {
            if (is_outside)
                return true;
            continue;
        }
        walk->sample->visited[source] = walk->sample->searches;
        if (--walk->budget < 0 || leads_back(walk, source, true))
            return true;
    }
    return false;
}

bool would_wait_for_itself(Sample *sample, NodeSet nodes)
{
    enum { LONGEST_SEARCH = 1000 };
    Walk walk = {sample, nodes, nodes.at[0], LONGEST_SEARCH};
    for (size_t i = 0; i < nodes.count; i++)
        walk.earliest = nodes.at[i] < walk.earliest ? nodes.at[i] : walk.earliest;
    sample->searches++;
    for (size_t i = 0; i < nodes.count; i++)
        if (leads_back(&walk, nodes.at[i], false))
            return true;
    return false;
}
