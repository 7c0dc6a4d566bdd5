#include "gen/tools/plan/pictures/plan_index.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/markup.h"

enum { NAME_WIDTH = 26 };

const PlanIndex *plan_index_new(Arena *arena, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    PlanIndex *index = NEW(arena, PlanIndex);
    *index = (PlanIndex){arena, plan, graph, graph->tensors.at, trace_dataflow(arena, plan)};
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
