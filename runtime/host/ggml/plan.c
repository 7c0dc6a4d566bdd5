/* Describes a ggml graph and plans it, with no cache. */
#include "runtime/graph/graph.h"
#include "runtime/host/ggml/fusion.h"

bool solder_is_idle(solder_ggml *fusion, const struct ggml_tensor *node)
{
    const solder_op op = solder_op_of_node(&fusion->describer, node);
    return node->op == GGML_OP_NONE ||
           solder_dialect_op(fusion->describer.dialect, op)->flags & SOLDER_OP_IS_VIEW;
}

static solder_status index_and_describe(solder_ggml *fusion, struct ggml_cgraph *graph,
                                        const char *name, Pool *pool, TensorIndex *index,
                                        solder_graph **described)
{
    *described = NULL;
    solder_status status =
        solder_index_tensors(index, pool, graph, fusion->pins_in_place, &fusion->error);
    if (status == SOLDER_OK)
        status = solder_describe(&fusion->describer, graph, index, name, true, described,
                                 &fusion->error);
    if (status == SOLDER_OK)
        fusion->error = (solder_error){SOLDER_OK, ""};
    return status;
}

solder_status solder_ggml_describe(solder_ggml *fusion, struct ggml_cgraph *graph, const char *name,
                                   solder_graph **described)
{
    Pool pool = solder_pool(fusion->options.allocator);
    TensorIndex index;
    const solder_status status = index_and_describe(fusion, graph, name, &pool, &index, described);
    solder_pool_release(&pool);
    return status;
}

solder_plan_options solder_fusion_options(const solder_ggml *fusion, bool placed)
{
    return (solder_plan_options){
        .size = sizeof(solder_plan_options),
        .placed = placed,
        .limited = fusion->options.limited,
        .limit = fusion->options.limit,
        .host = fusion->options.host,
#ifndef SOLDER_WITHOUT_OBSERVERS
        .observe = fusion->options.observe,
#endif
        .observer = fusion->options.host,
#ifndef SOLDER_WITHOUT_PROVIDERS
        .provider = fusion->options.provider,
#endif
    };
}

solder_status solder_fusion_plan(solder_ggml *fusion, struct ggml_cgraph *graph, bool placed,
                                 Pool *pool, TensorIndex *index, Planned *planned)
{
    const solder_plan_options options = solder_fusion_options(fusion, placed);
    planned->plan = NULL;
    const solder_status status =
        index_and_describe(fusion, graph, "ggml", pool, index, &planned->graph);
    if (status != SOLDER_OK)
        return status;
    return solder_planner_plan(fusion->planner, planned->graph, &options, &planned->plan,
                               &fusion->error);
}

void solder_planned_release(Planned *planned)
{
    solder_plan_destroy(planned->plan);
    solder_graph_destroy(planned->graph);
    *planned = (Planned){0};
}
