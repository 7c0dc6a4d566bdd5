#include "gen/tools/run/plugin/arrangement.h"

#include "gen/tools/run/plugin/lifetimes.h"
#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/pin.h"

#include <string.h>

void solder_arrangement_drop(Arrangement *arrangement)
{
    solder_pool_release(&arrangement->pool);
    ggml_free(arrangement->context);
    *arrangement = (Arrangement){0};
}

static bool counts_hold(const GgmlAbi *abi, struct ggml_cgraph *graph, const TensorIndex *index)
{
    for (int32_t node = 0; node < index->node_count; node++) {
        const IndexedTensor *entry = &index->entries.at[index->nodes[node]];
        const int32_t counted = solder_abi_use_count(abi, graph, entry->tensor);
        if (counted != USES_UNKNOWN && counted < entry->uses)
            return false;
    }
    return true;
}

/* Until the scheduler has split the graph, only a node that no other backend can take is known to
 * be the CPU's. The CPU is always its last backend, and a view goes with its neighbors. */
static bool may_leave_cpu(const Arranger *arranger, const struct ggml_tensor *node)
{
    ggml_backend_sched_t scheduler = arranger->scheduler;
    for (int i = 0; scheduler && i + 1 < ggml_backend_sched_get_n_backends(scheduler); i++)
        if (ggml_backend_supports_op(ggml_backend_sched_get_backend(scheduler, i), node))
            return !solder_is_idle(arranger->fusion, node);
    return false;
}

/* No group reaches past a slice, so each stretch of the CPU's nodes is planned by itself. */
static void list_keeps(Arrangement *arrangement, const Arranger *arranger, Keeps *keeps)
{
    const size_t count = (size_t)arrangement->node_count;
    const size_t bytes = ggml_graph_overhead_custom(count, false);
    struct ggml_context *context = ggml_init((struct ggml_init_params){bytes, NULL, true});
    struct ggml_cgraph *stretch = ggml_new_graph_custom(context, count, false);
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !may_leave_cpu(arranger, arrangement->nodes[i])) {
            ggml_graph_add_node(stretch, arrangement->nodes[i]);
        } else if (ggml_graph_n_nodes(stretch) > 0) {
            solder_list_lifetimes(arranger->fusion, stretch, &arrangement->pool, keeps);
            ggml_graph_clear(stretch);
        }
    }
    ggml_free(context);
}

static void survey(Arrangement *arrangement, const Arranger *arranger, struct ggml_cgraph *graph,
                   Keeps *keeps)
{
    TensorIndex index;
    arrangement->counts_hold =
        solder_index_tensors(&index, &arrangement->pool, graph, false, NULL) == SOLDER_OK &&
        counts_hold(arranger->abi, graph, &index);
    if (arranger->fusion && arrangement->counts_hold && index.entries.count <= arranger->capacity)
        list_keeps(arrangement, arranger, keeps);
    if ((size_t)solder_count_pins(keeps->at, keeps->count) >= arranger->capacity / 2)
        keeps->count = 0;
}

void solder_arrangement_renew(Arrangement *arrangement, const Arranger *arranger,
                              struct ggml_cgraph *graph)
{
    const bool had_pins = arrangement->has_pins;
    const int last_count = arrangement->graph ? ggml_graph_n_nodes(arrangement->graph) : -1;
    solder_arrangement_drop(arrangement);
    arrangement->pool = solder_pool(NULL);
    arrangement->source = (uintptr_t)ggml_graph_nodes(graph);
    arrangement->node_count = ggml_graph_n_nodes(graph);
    arrangement->nodes = solder_pool_copy(&arrangement->pool, ggml_graph_nodes(graph),
                                          (size_t)arrangement->node_count * sizeof(void *));
    Keeps keeps = {0};
    if (arrangement->nodes)
        survey(arrangement, arranger, graph, &keeps);
    arrangement->graph = solder_copy_with_pins(graph, keeps.at, keeps.count, &arrangement->context);

    /* ggml's allocator reuses its last offsets, node by node, for any graph with as many nodes
     * whose tensors fit. Those offsets are wrong if the pins are elsewhere, so the counts differ.
     */
    if ((had_pins || keeps.count > 0) && ggml_graph_n_nodes(arrangement->graph) == last_count)
        ggml_graph_add_node(arrangement->graph, solder_new_pin(arrangement->context, NULL, 0));
    arrangement->has_pins = ggml_graph_n_nodes(arrangement->graph) > arrangement->node_count;
}

static bool is_own_pin(const Arrangement *arrangement, const struct ggml_tensor *node)
{
    return (uintptr_t)node - (uintptr_t)ggml_get_mem_buffer(arrangement->context) <
           ggml_get_mem_size(arrangement->context);
}

/* The former nodes may have been freed, so none is looked at, and the pins let go of them. */
void solder_arrangement_follow(Arrangement *arrangement, struct ggml_cgraph *graph)
{
    struct ggml_tensor **edited = ggml_graph_nodes(graph);
    const size_t bytes = (size_t)arrangement->node_count * sizeof *edited;
    if (!arrangement->nodes || (uintptr_t)edited != arrangement->source ||
        ggml_graph_n_nodes(graph) != arrangement->node_count ||
        memcmp(edited, arrangement->nodes, bytes) == 0)
        return;
    memcpy(arrangement->nodes, edited, bytes);
    arrangement->counts_hold = false;
    struct ggml_tensor **nodes = ggml_graph_nodes(arrangement->graph);
    for (int i = 0; i < ggml_graph_n_nodes(arrangement->graph); i++) {
        if (is_own_pin(arrangement, nodes[i]))
            memset(nodes[i]->src, 0, sizeof nodes[i]->src);
        else
            nodes[i] = *edited++;
    }
}
