#include "gen/tools/plan/phrases.h"

#include <inttypes.h>

const char *times(Arena *arena, size_t count)
{
    return count == 1 ? "once" : arena_format(arena, "%zu times", count);
}

const char *joined(Arena *arena, const char *list, const char *joint, const char *item)
{
    return list && *list ? arena_format(arena, "%s%s%s", list, joint, item) : item;
}

solder_tensor_info tensor_info(const solder_graph *graph, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, id, &info);
    return info;
}

const char *tensor_op(const solder_graph *graph, solder_id id)
{
    const solder_tensor *tensor = tensor_at(graph, id);
    if (tensor->op == SOLDER_OP_LEAF)
        return tensor->flags & SOLDER_INPUT ? "input" : "leaf";
    if (tensor->op == SOLDER_OP_UNKNOWN)
        return graph->details.at[id].op_name;
    return solder_dialect_op_name(graph->dialect, tensor->op);
}

const char *why_unmatchable(const solder_graph *graph, solder_id id)
{
    const solder_tensor *node = tensor_at(graph, id);
    if (node->flags & SOLDER_RESERVED)
        return "is reserved by the host";
    if (node->flags & SOLDER_SKIP)
        return "does not run";
    if (node->bytes == 0)
        return "has no elements";
    if (node->op == SOLDER_OP_UNKNOWN)
        return "has an op that the op table lacks in this release";
    return node->writes ? "may write its operands" : "touches a type that the op table lacks";
}

const char *tensor_type(const solder_graph *graph, solder_id id)
{
    return graph->details.at[id].type->name;
}

const char *tensor_phrase(Arena *arena, const solder_graph *graph, solder_id id)
{
    const char *name = graph->details.at[id].name;
    return *name ? arena_format(arena, "%s '%s' (tensor %d)", tensor_op(graph, id), name, id)
                 : arena_format(arena, "%s (tensor %d)", tensor_op(graph, id), id);
}

const char *shape_phrase(Arena *arena, const int64_t *ne)
{
    size_t rank = SOLDER_MAX_RANK;
    while (rank > 1 && ne[rank - 1] == 1)
        rank--;
    const char *sizes = NULL;
    for (size_t axis = 0; axis < rank; axis++)
        sizes = joined(arena, sizes, ", ", arena_format(arena, "%" PRId64, ne[axis]));
    return arena_format(arena, "[%s]", sizes);
}

double attribute_value(const solder_graph *graph, solder_id id, const Attribute *attribute)
{
    const solder_tensor *node = tensor_at(graph, id);
    if (!releases_include(attribute_releases(attribute), graph->release))
        return attribute->default_value;
    return attribute->is_float ? (double)solder_param_float(node, attribute->slot)
                               : (double)solder_param_int(node, attribute->slot);
}

const char *attribute_phrase(Arena *arena, const Attribute *attribute, double value)
{
    for (size_t i = 0; attribute->enumeration && i < attribute->enumeration->constants.count; i++)
        if (attribute->enumeration->constants.at[i].value == value)
            return attribute->enumeration->constants.at[i].name.text;
    return arena_format(arena, attribute->is_float ? "%.7g" : "%.0f", value);
}
