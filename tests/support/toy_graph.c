#include "tests/support/toy_graph.h"

#include "runtime/graph/graph.h"

#include <check.h>

solder_graph *toy_graph(void)
{
    solder_graph *graph = solder_graph_create(&toy_dialect, "toy", 0, NULL);
    if (!graph)
        ck_abort_msg("out of memory");
    return graph;
}

solder_id toy_tensor(solder_graph *graph, solder_tensor_info info)
{
    solder_error error;
    info.size = sizeof info;
    /* Not ck_assert(), which makes a system call even when it passes. */
    if (solder_graph_add(graph, &info, &error) != SOLDER_OK)
        ck_abort_msg("%s", error.message);
    return (solder_id)solder_graph_count(graph) - 1;
}

static solder_id leaf(solder_graph *graph, uint32_t flags, int64_t columns, int64_t rows)
{
    const int64_t ne[] = {columns, rows};
    return toy_tensor(graph, (solder_tensor_info){.flags = flags, .rank = 2, .ne = ne});
}

solder_id toy_input(solder_graph *graph, int64_t columns, int64_t rows)
{
    return leaf(graph, SOLDER_INPUT, columns, rows);
}

solder_id toy_state(solder_graph *graph, int64_t columns, int64_t rows)
{
    return leaf(graph, 0, columns, rows);
}

solder_id toy_node_of(solder_graph *graph, solder_op op, const solder_id *src, size_t count)
{
    const solder_tensor first = graph->tensors.at[src[0]];
    const solder_tensor_info info = {
        .op = op, .rank = SOLDER_MAX_RANK, .ne = first.ne, .src = src, .src_count = count};
    return toy_tensor(graph, info);
}

static solder_id add_window(solder_graph *graph, const solder_tensor *window, solder_op op,
                            const solder_id *src, size_t count)
{
    return toy_tensor(graph, (solder_tensor_info){.op = op,
                                                  .type = window->type,
                                                  .flags = SOLDER_VIEW,
                                                  .rank = SOLDER_MAX_RANK,
                                                  .ne = window->ne,
                                                  .nb = window->nb,
                                                  .src = src,
                                                  .src_count = count,
                                                  .base = window->base,
                                                  .offset = window->offset});
}

solder_id toy_node_into_of(solder_graph *graph, solder_id target, solder_op op,
                           const solder_id *src, size_t count)
{
    const solder_tensor window = graph->tensors.at[target];
    return add_window(graph, &window, op, src, count);
}

solder_id toy_cpy(solder_graph *graph, solder_id x, solder_id destination)
{
    return toy_node_into(graph, destination, TOY_CPY, x, destination);
}

solder_id toy_set_rows(solder_graph *graph, solder_id x, solder_id rows, solder_id destination)
{
    return toy_node_into(graph, destination, TOY_SET_ROWS, x, rows, destination);
}

static solder_id slice(solder_graph *graph, solder_id of, int axis, int64_t first, int64_t count)
{
    solder_tensor window = graph->tensors.at[of];
    window.offset += first * window.nb[axis];
    window.ne[axis] = count;
    return add_window(graph, &window, TOY_VIEW, &of, 1);
}

solder_id toy_rows(solder_graph *graph, solder_id matrix, int64_t first, int64_t count)
{
    return slice(graph, matrix, 1, first, count);
}

solder_id toy_columns(solder_graph *graph, solder_id matrix, int64_t first, int64_t count)
{
    return slice(graph, matrix, 0, first, count);
}

solder_id toy_output(solder_graph *graph, solder_id tensor)
{
    solder_graph_mark_output(graph, tensor);
    return tensor;
}

solder_id toy_place(solder_graph *graph, solder_id tensor, int64_t address)
{
    graph->tensors.at[tensor].flags |= SOLDER_PLACED;
    graph->details.at[tensor].address = address;
    return tensor;
}
