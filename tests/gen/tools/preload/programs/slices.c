/* Computes y = mul(norm(sum), w) + norm(sum) in two parts. The first would fuse, and lose
 * the norm that the second reads, if it were taken for a whole graph.
 *
 *     slices CUT backend|scheduler FILE
 *
 *     by-hand    each part is put together node by node, as ggml's RPC server does
 *     half       the first starts as a graph of its own, and is continued by hand
 *     truncated  the first is the whole graph, copied and cut short
 *     whole      as `truncated`, but nothing reads the norm a second time */
#include "tests/gen/tools/preload/programs/workbench.h"

#include <string.h>

static void compute(Workbench *w, struct ggml_cgraph *graph, const char *way)
{
    ggml_backend_sched_t scheduler = ggml_backend_sched_new(&w->cpu, NULL, 1, 64, false, false);
    expect_success(strcmp(way, "scheduler") == 0
                       ? ggml_backend_sched_graph_compute(scheduler, graph)
                       : ggml_backend_graph_compute(w->cpu, graph));
    ggml_backend_sched_free(scheduler);
}

static struct ggml_cgraph *first_part(Workbench *w, const char *cut, int count)
{
    struct ggml_cgraph *part = ggml_new_graph_custom(w->context, MOST_NODES, false);
    if (strcmp(cut, "truncated") == 0 || strcmp(cut, "whole") == 0) {
        ggml_graph_cpy(w->graph, part);
        ((int *)(void *)part)[1] = count; /* a graph's capacity, and then its count of nodes */
    }
    if (strcmp(cut, "half") == 0)
        ggml_build_forward_expand(part, ggml_graph_node(w->graph, 0));
    for (int i = 0; i < 2; i++) /* a scheduler must be told of the leaves */
        ggml_build_forward_expand(part, ggml_graph_node(w->graph, 0)->src[i]);
    while (ggml_graph_n_nodes(part) < count)
        ggml_graph_add_node(part, ggml_graph_node(w->graph, ggml_graph_n_nodes(part)));
    return part;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    Workbench w = open_workbench(argv[3]);
    Tensor *x = new_leaf(&w, 2), *weight = new_leaf(&w, 1);
    Tensor *sum = ggml_add(w.context, x, weight), *norm = ggml_norm(w.context, sum, 1e-3F);
    Tensor *scaled = ggml_mul(w.context, norm, weight);
    Tensor *y = add_output(&w, ggml_add(w.context, scaled, strcmp(argv[1], "whole") ? norm : x));
    ggml_backend_buffer_t nodes = ggml_backend_alloc_ctx_tensors(w.context, w.cpu);
    ggml_backend_buffer_clear(nodes, 0);

    struct ggml_cgraph *rest = ggml_new_graph_custom(w.context, 4, false);
    ggml_graph_add_node(rest, y);
    compute(&w, first_part(&w, argv[1], 3), argv[2]);
    compute(&w, rest, "backend");
    write_result(&w, y);
    ggml_backend_buffer_free(nodes);
    return close_workbench(&w);
}
