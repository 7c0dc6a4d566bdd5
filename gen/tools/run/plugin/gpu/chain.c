#include "gen/tools/run/plugin/gpu/chain.h"

bool solder_chain_plan(solder_plan *plan, bool early)
{
    if (!RESERVE(&plan->pool, &plan->deps, plan->commands.count))
        return false;
    plan->deps.count = 0;
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        solder_command *command = &plan->commands.at[i];
        command->deps = (Range){plan->deps.count, i > 0};
        command->early = early && i > 0 && command->kernel != SOLDER_KERNEL_NODE;
        if (i > 0)
            plan->deps.at[plan->deps.count++] = i - 1;
    }
    return true;
}

solder_id solder_next_compute_node(const solder_graph *graph, solder_id node)
{
    do
        node++;
    while ((uint32_t)node < graph->tensors.count &&
           !(graph->tensors.at[node].flags & SOLDER_COMPUTES));
    return node;
}

static bool continues_step(const solder_plan *plan, const solder_command *command)
{
    return command > plan->commands.at && command->kernel == SOLDER_KERNEL_NODE &&
           command[-1].kernel == SOLDER_KERNEL_NODE &&
           solder_next_compute_node(plan->graph, solder_command_node_id(command - 1)) ==
               solder_command_node_id(command);
}

bool solder_list_steps(const solder_plan *plan, Pool *pool, Steps *steps)
{
    for (uint32_t i = 0; i < plan->commands.count; i++) {
        const solder_command *command = &plan->commands.at[i];
        if (continues_step(plan, command))
            steps->at[steps->count - 1].commands.count++;
        else if (!PUSH(pool, steps, (Step){{i, 1}, command->kernel != SOLDER_KERNEL_NODE}))
            return false;
    }
    return true;
}

static bool is_implied(const ChainEdge *edge, const ChainEdge *edges, size_t count)
{
    for (const ChainEdge *other = edges; other < edges + count; other++)
        if (other->to == edge->to && other->after > edge->after)
            return true;
    return false;
}

void solder_judge_edges(const solder_plan *plan, const Steps *steps, ChainEdge *edges, size_t count)
{
    for (ChainEdge *edge = edges; edge < edges + count; edge++) {
        const uint32_t next = (uint32_t)(edge->after + 1);
        if (edge->after == SOLDER_NONE || next >= steps->count)
            edge->fate = EDGE_STAYS;
        else if (is_implied(edge, edges, count))
            edge->fate = EDGE_IS_IMPLIED;
        else
            edge->fate = plan->commands.at[steps->at[next].commands.first].early
                             ? EDGE_STAYS
                             : EDGE_MUST_BE_FULL;
    }
}
