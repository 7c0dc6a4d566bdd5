#include "runtime/graph/graph.h"

solder_graph *solder_graph_create(const solder_dialect *dialect, const char *name, uint32_t release,
                                  const solder_allocator *allocator)
{
    Pool pool = solder_pool(allocator);
    solder_graph *graph = solder_pool_alloc(&pool, 1, sizeof *graph);
    const char *own_name = solder_pool_text(&pool, name ? name : "");
    if (!graph || !own_name) {
        solder_pool_release(&pool);
        return NULL;
    }
    *graph = (solder_graph){.pool = pool,
                            .dialect = dialect,
                            .name = own_name,
                            .release = release ? release : dialect->release};
    return graph;
}

void solder_graph_destroy(solder_graph *graph)
{
    if (graph)
        solder_pool_release(&graph->pool);
}

void solder_graph_mark_output(solder_graph *graph, solder_id tensor)
{
    graph->tensors.at[tensor].flags |= SOLDER_OUTPUT;
}

const solder_dialect *solder_graph_dialect(const solder_graph *graph)
{
    return graph->dialect;
}

const char *solder_graph_name(const solder_graph *graph)
{
    return graph->name;
}

uint32_t solder_graph_release(const solder_graph *graph)
{
    return graph->release;
}

size_t solder_graph_count(const solder_graph *graph)
{
    return graph->tensors.count;
}

size_t solder_graph_compute_count(const solder_graph *graph)
{
    return graph->compute_count;
}

void solder_graph_get(const solder_graph *graph, solder_id tensor, solder_tensor_info *info)
{
    const solder_tensor *t = &graph->tensors.at[tensor];
    const TensorDetails *details = &graph->details.at[tensor];
    size_t param_count = 0;
    for (uint32_t mask = t->param_mask; mask; mask >>= 1)
        param_count++;
    const solder_tensor_info whole = {
        .size = info->size,
        .op = t->op,
        .type = t->type,
        .flags = t->flags & (SOLDER_COMPUTES - 1U),
        .rank = SOLDER_MAX_RANK,
        .ne = t->ne,
        .nb = t->nb,
        .src = t->src,
        .src_count = t->src_count,
        .params = t->params,
        .param_count = param_count,
        .base = t->base,
        .buffer = details->buffer,
        .offset = t->offset,
        .address = details->address,
        .padded_bytes = details->padded_bytes,
        .name = details->name,
        .op_name = details->op_name,
        .host = details->host,
        .type_name = details->type->name,
        .block_elements = details->type->block_elements,
        .block_bytes = details->type->block_bytes,
    };
    memcpy(info, &whole, info->size < sizeof whole ? info->size : sizeof whole);
}

int64_t solder_graph_bytes(const solder_graph *graph, solder_id tensor)
{
    return graph->tensors.at[tensor].bytes;
}

void *solder_graph_host(const solder_graph *graph, solder_id tensor)
{
    return tensor == SOLDER_NONE ? NULL : graph->details.at[tensor].host;
}
