#include "runtime/preload/run/arrangement.h"

#include "runtime/ggml/backend/pin.h"

#include <string.h>

void solder_arrangement_drop(Arrangement *arrangement)
{
    solder_pool_release(&arrangement->pool);
    ggml_free(arrangement->context);
    *arrangement = (Arrangement){0};
}

/* The program may count on the order of its nodes, so its own graph is put back as it was. */
static void copy_in_plan_order(Arrangement *arrangement, solder_ggml *fusion,
                               struct ggml_cgraph *graph, size_t spare_nodes)
{
    struct ggml_tensor **nodes = ggml_graph_nodes(graph);
    const size_t bytes = (size_t)ggml_graph_n_nodes(graph) * sizeof *nodes;
    struct ggml_tensor **original = solder_pool_copy(&arrangement->pool, nodes, bytes);
    if (!original || solder_ggml_reorder(fusion, graph) != SOLDER_OK)
        return;
    size_t count;
    const solder_ggml_keep *keeps = solder_ggml_keep_alive(fusion, &count);
    count = count < spare_nodes ? count : 0;
    arrangement->graph = solder_copy_with_pins(graph, keeps, count, &arrangement->context);
    arrangement->altered = count > 0 || memcmp(nodes, original, bytes) != 0;
    memcpy(nodes, original, bytes);
}

/* ggml's allocator reuses its last offsets, node by node, for any graph with as many nodes whose
 * tensors fit. Those offsets are wrong for another order, so the counts must differ. */
static void change_count(Arrangement *arrangement)
{
    arrangement->altered = true;
    ggml_graph_add_node(arrangement->graph, solder_new_pin(arrangement->context, NULL, 0));
}

void solder_arrangement_renew(Arrangement *arrangement, solder_ggml *fusion,
                              struct ggml_cgraph *graph, size_t spare_nodes)
{
    const bool was_altered = arrangement->altered;
    const int last_count = arrangement->graph ? ggml_graph_n_nodes(arrangement->graph) : -1;
    solder_arrangement_drop(arrangement);
    arrangement->pool = solder_pool(NULL);
    if (fusion)
        copy_in_plan_order(arrangement, fusion, graph, spare_nodes);
    if (!arrangement->graph)
        arrangement->graph = solder_copy_with_pins(graph, NULL, 0, &arrangement->context);
    if ((was_altered || arrangement->altered) &&
        ggml_graph_n_nodes(arrangement->graph) == last_count)
        change_count(arrangement);
    solder_census_take(&arrangement->census, &arrangement->pool, arrangement->graph, false, NULL);
}
