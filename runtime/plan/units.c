#include "runtime/plan/units.h"

#include "runtime/base/error.h"

solder_status solder_units_create(Units *units, Pool *pool, const solder_graph *graph, bool placed,
                                  solder_error *error)
{
    *units = (Units){.pool = pool, .graph = graph};
    Node *nodes = units->nodes = solder_pool_alloc(pool, graph->tensors.count, sizeof *nodes);
    if (!nodes || !RESERVE(pool, &units->computing, graph->compute_count) ||
        !solder_flow_trace(&units->flow, pool, graph))
        return solder_fail_memory(error);

    const solder_tensor *tensors = graph->tensors.at;
    for (solder_id id = 0; units->computing.count < graph->compute_count; id++) {
        if (!(tensors[id].flags & SOLDER_COMPUTES))
            continue;
        nodes[id] = (Node){id * LABEL_SPACING, id, SOLDER_NONE, SOLDER_NONE, 0};
        units->computing.at[units->computing.count++] = id;
    }
    if (!placed)
        return SOLDER_OK;
    units->placement = solder_pool_alloc(pool, 1, sizeof *units->placement);
    return units->placement ? solder_placement_read(units->placement, pool, graph, error)
                            : solder_fail_memory(error);
}

void solder_units_contract(Units *units, const solder_id *members, size_t count, int32_t group,
                           int64_t label)
{
    Node *previous = &units->nodes[members[0]];
    for (size_t i = 0; i < count; i++) {
        Node *node = &units->nodes[members[i]];
        previous->next_member = members[i];
        node->unit = members[0];
        node->next_member = SOLDER_NONE;
        node->group = group;
        previous = node;
    }
    units->nodes[members[0]].label = label;
}
