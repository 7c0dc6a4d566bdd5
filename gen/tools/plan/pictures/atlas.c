#include "gen/tools/plan/pictures/atlas.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/markup.h"
#include "runtime/graph/window.h"

enum { NAME_WIDTH = 26 };

typedef LIST(solder_id) Writers;

/* Edges are not the whole order: attention reads the cache that set_rows has just written. Looking
 * only at the latest writes keeps thousands of writes to one cache from taking quadratic time. */
static solder_id source_of(const Atlas *atlas, const Writers *writers, solder_id id)
{
    enum { LATEST = 256 };
    const solder_tensor *tensor = &atlas->tensors[id];
    const Writers *all = &writers[tensor->base];
    for (size_t back = 1; back <= all->count && back <= LATEST; back++)
        if (solder_windows_overlap(&atlas->tensors[all->at[all->count - back]], tensor))
            return all->at[all->count - back];
    return tensor->origin;
}

static void trace_node(Atlas *atlas, Writers *writers, solder_id id)
{
    const solder_tensor *node = &atlas->tensors[id];
    for (size_t i = 0; i < node->src_count; i++) {
        if (!(node->reads >> i & 1))
            continue;
        const Read read = {source_of(atlas, writers, node->src[i]), node->src[i], id};
        APPEND(atlas->arena, &atlas->nodes[id].inputs, read);
        APPEND(atlas->arena, &atlas->nodes[read.source].readers, read);
    }
    APPEND(atlas->arena, &writers[node->base], id);
}

static void mark_stores(Atlas *atlas, const solder_command *command)
{
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_id tensor = solder_binding_tensor(binding);
        if (solder_binding_access(binding) == SOLDER_WRITE && tensor != SOLDER_NONE)
            atlas->nodes[atlas->tensors[tensor].origin].stored = true;
    }
}

const Atlas *atlas_new(Arena *arena, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const size_t count = solder_graph_count(graph);
    Atlas *atlas = NEW(arena, Atlas);
    *atlas = (Atlas){arena, plan, graph, graph->tensors.at,
                     arena_alloc(arena, count, sizeof(NodeFacts))};

    Writers *writers = arena_alloc(arena, count, sizeof *writers);
    for (solder_id id = 0; (size_t)id < count; id++) {
        if (atlas->tensors[id].flags & SOLDER_COMPUTES)
            trace_node(atlas, writers, id);
        if (atlas->tensors[id].flags & SOLDER_OUTPUT)
            atlas->nodes[atlas->tensors[id].origin].output = true;
    }
    for (size_t group = 0, size; group < solder_plan_group_count(plan); group++) {
        const solder_id *covers = solder_plan_group_covers(plan, group, &size);
        for (size_t i = 0; i < size; i++)
            atlas->nodes[covers[i]].group = group;
    }
    for (size_t i = 0; i < solder_plan_count(plan); i++)
        mark_stores(atlas, solder_plan_at(plan, i));
    return atlas;
}

bool atlas_covers(const Atlas *atlas, size_t group, solder_id tensor)
{
    return (atlas->tensors[tensor].flags & SOLDER_COMPUTES) && atlas->nodes[tensor].group == group;
}

const char *atlas_op(const Atlas *atlas, solder_id tensor)
{
    const char *op = tensor_op(atlas->graph, tensor);
    return clipped(atlas->arena, *op ? op : "?", NAME_WIDTH);
}

const char *atlas_shape(const Atlas *atlas, solder_id tensor)
{
    return arena_format(atlas->arena, "%s%s",
                        clipped(atlas->arena, tensor_type(atlas->graph, tensor), NAME_WIDTH),
                        shape_phrase(atlas->arena, atlas->tensors[tensor].ne));
}

const char *atlas_name(const Atlas *atlas, solder_id tensor)
{
    const char *name = clipped(atlas->arena, atlas->graph->details.at[tensor].name, NAME_WIDTH);
    return arena_format(atlas->arena, "#%d%s%s", tensor, *name ? " " : "", name);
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

uint64_t atlas_group_likeness(const Atlas *atlas, size_t group)
{
    const char *rule = solder_plan_group_rule(atlas->plan, group);
    uint64_t hash = mixed_text(0, rule ? rule : "");
    size_t count;
    const solder_id *covers = solder_plan_group_covers(atlas->plan, group, &count);
    for (size_t i = 0; i < count; i++) {
        const solder_tensor *node = &atlas->tensors[covers[i]];
        hash = mixed_shape(mixed_text(hash, tensor_op(atlas->graph, covers[i])), node);
        hash = mixed(hash, atlas->nodes[covers[i]].stored);
    }
    return hash;
}

uint64_t atlas_group_identity(const Atlas *atlas, size_t group)
{
    uint64_t hash = atlas_group_likeness(atlas, group);
    size_t count;
    const solder_id *covers = solder_plan_group_covers(atlas->plan, group, &count);
    for (size_t i = 0; i < count; i++) {
        const ReadList *inputs = &atlas->nodes[covers[i]].inputs;
        for (size_t j = 0; j < inputs->count; j++) {
            size_t from = 0;
            while (from < count && covers[from] != inputs->at[j].source)
                from++;
            hash = mixed_shape(mixed(hash, from), &atlas->tensors[inputs->at[j].tensor]);
        }
    }
    return hash;
}
