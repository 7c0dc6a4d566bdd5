#include "gen/tools/run/plugin/cuda/edges.h"

/* A node may stay among the stream's dependencies, so the first step that has it is its own. */
static int32_t step_ending_in(const Tails *tails, cudaGraphNode_t node)
{
    for (uint32_t i = 0; i < tails->count; i++)
        if (tails->at[i].node == node)
            return tails->at[i].step;
    return SOLDER_NONE;
}

static cudaError_t settle_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to,
                               const cudaGraphEdgeData *data, const ChainEdge *edge,
                               RecordingFacts *facts)
{
    const bool is_early = data->type == cudaGraphDependencyTypeProgrammatic;
    if (edge->fate == EDGE_IS_IMPLIED)
        return cudaGraphRemoveDependencies(graph, &from, &to, data, 1);
    if (is_early && edge->fate == EDGE_STAYS) {
        facts->early_edges++;
        if (edge->after != SOLDER_NONE)
            facts->enters_early[edge->after + 1] = true;
        return cudaSuccess;
    }
    facts->full_edges++;
    if (!is_early)
        return cudaSuccess;
    const cudaError_t code = cudaGraphRemoveDependencies(graph, &from, &to, data, 1);
    return code == cudaSuccess ? cudaGraphAddDependencies(graph, &from, &to, NULL, 1) : code;
}

cudaError_t solder_settle_edges(cudaGraph_t graph, const Script *script, const Tails *tails,
                                Pool *pool, RecordingFacts *facts)
{
    size_t count = 0;
    cudaError_t code = cudaGraphGetEdges(graph, NULL, NULL, NULL, &count);
    if (code != cudaSuccess || count == 0)
        return code;
    cudaGraphNode_t *from = solder_pool_alloc(pool, count, sizeof(cudaGraphNode_t));
    cudaGraphNode_t *to = solder_pool_alloc(pool, count, sizeof(cudaGraphNode_t));
    cudaGraphEdgeData *data = solder_pool_zeroed(pool, count, sizeof *data);
    ChainEdge *edges = solder_pool_alloc(pool, count, sizeof *edges);
    if (!from || !to || !data || !edges)
        return cudaErrorMemoryAllocation;
    code = cudaGraphGetEdges(graph, from, to, data, &count);
    if (code != cudaSuccess)
        return code;
    for (size_t i = 0; i < count; i++)
        edges[i] = (ChainEdge){to[i], step_ending_in(tails, from[i]), EDGE_STAYS};
    solder_judge_edges(script->plan, &script->steps, edges, count);
    for (size_t i = 0; i < count && code == cudaSuccess; i++)
        code = settle_edge(graph, from[i], to[i], &data[i], &edges[i], facts);
    return code;
}
