#include "gen/kernel/positional.h"

#include "gen/kernel/node.h"

typedef struct {
    bool is_live, is_positional, is_costly, is_shared, is_source;
} Mark;

static bool is_positional(const Node *node, const Mark *marks)
{
    if (node->kind == NODE_LOAD)
        return node->port->kind == ADDRESS_COORDINATE && !node->port->outer;
    bool all = !node_is_per_term(node) && node->kind != NODE_SHUFFLE && node->kind < NODE_REDUCTION;
    for (size_t k = 0; k < MAX_NODE_OPERANDS && node->operands[k]; k++)
        all &= marks[node->operands[k]->index].is_positional;
    return all;
}

static void mark_live(const Node *node, Mark *marks)
{
    if (marks[node->index].is_live)
        return;
    marks[node->index].is_live = true;
    for (size_t k = 0; k < MAX_NODE_OPERANDS && node->operands[k]; k++)
        mark_live(node->operands[k], marks);
}

static Mark *mark_nodes(Arena *arena, const KernelIr *ir)
{
    Mark *marks = arena_alloc(arena, ir->nodes.count, sizeof *marks);
    for (size_t i = 0; i < ir->stores.count; i++)
        mark_live(ir->stores.at[i].value, marks);
    for (size_t i = 0; i < ir->nodes.count; i++) {
        const Node *node = ir->nodes.at[i];
        marks[i].is_positional = is_positional(node, marks);
        marks[i].is_costly = node_is_per_element(node) &&
                             (node->kind == NODE_LOOKUP ||
                              (node->kind == NODE_OPERATION && node_calls_function(node)));
        for (size_t k = 0; k < MAX_NODE_OPERANDS && node->operands[k]; k++) {
            const Node *operand = node->operands[k];
            Mark *mark = &marks[operand->index];
            marks[i].is_costly |= mark->is_costly;
            mark->is_shared |= marks[i].is_live && !marks[i].is_positional && mark->is_positional &&
                               mark->is_costly && operand->sort == SORT_FLOAT;
        }
    }
    return marks;
}

Positional find_positional(Arena *arena, const KernelIr *ir)
{
    const NodeList *nodes = &ir->nodes;
    Positional found = {0};
    Mark *marks = mark_nodes(arena, ir);
    for (size_t i = nodes->count; i-- > 0;) {
        marks[i].is_source |= marks[i].is_shared;
        for (size_t k = 0; k < MAX_NODE_OPERANDS && nodes->at[i]->operands[k]; k++)
            marks[nodes->at[i]->operands[k]->index].is_source |= marks[i].is_source;
    }
    for (size_t i = 0; i < nodes->count; i++) {
        if (marks[i].is_shared)
            APPEND(arena, &found.shared, nodes->at[i]);
        if (marks[i].is_source && nodes->at[i]->axis)
            APPEND(arena, &found.sources, nodes->at[i]);
    }
    return found;
}
