#include "gen/tools/run/plugin/arrangement.h"

#include "runtime/host/ggml/fusion.h"
#include "runtime/host/ggml/pin.h"

#include <string.h>

typedef VECTOR(solder_ggml_keep) Keeps;

void solder_arrangement_drop(Arrangement *arrangement)
{
    solder_pool_release(&arrangement->pool);
    ggml_free(arrangement->context);
    *arrangement = (Arrangement){0};
}

bool solder_is_placed_by_hand(const struct ggml_tensor *node)
{
    return node->buffer && !node->view_src &&
           ggml_backend_buffer_get_usage(node->buffer) != GGML_BACKEND_BUFFER_USAGE_COMPUTE;
}

static bool is_all_by_hand(struct ggml_cgraph *graph)
{
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++)
        if (!ggml_graph_node(graph, i)->view_src &&
            !solder_is_placed_by_hand(ggml_graph_node(graph, i)))
            return false;
    return true;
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

/* Until the scheduler has split the graph, only a node that no device can take is known to stay in
 * the host's memory, where a pin costs no copy. The CPU is always its last backend, and a view goes
 * with its neighbors. BLAS does not count, since what it takes depends on the batch. */
static bool may_leave_host(const Arranger *arranger, const struct ggml_tensor *node)
{
    ggml_backend_sched_t scheduler = arranger->scheduler;
    for (int i = 0; scheduler && i + 1 < ggml_backend_sched_get_n_backends(scheduler); i++) {
        ggml_backend_t backend = ggml_backend_sched_get_backend(scheduler, i);
        if (!ggml_backend_buft_is_host(ggml_backend_get_default_buffer_type(backend)) &&
            ggml_backend_supports_op(backend, node))
            return !solder_is_idle(arranger->fusion, node);
    }
    return false;
}

/* NULL if none computes. */
static struct ggml_tensor *last_at_work(solder_ggml *fusion, struct ggml_cgraph *stretch)
{
    for (int i = ggml_graph_n_nodes(stretch); i-- > 0;)
        if (!solder_is_idle(fusion, ggml_graph_node(stretch, i)))
            return ggml_graph_node(stretch, i);
    return NULL;
}

static void add_to_layout(Arrangement *arrangement, uint64_t fact)
{
    arrangement->layout = (arrangement->layout ^ fact) * 0x9e3779b97f4a7c15U + 1;
}

static void add_keeps(Arrangement *arrangement, solder_ggml *fusion, struct ggml_cgraph *stretch,
                      size_t end, Keeps *keeps)
{
    size_t count;
    solder_ggml_reorder(fusion, stretch);
    const solder_ggml_keep *listed = solder_ggml_keep_alive(fusion, &count);
    if (count == 0 || !RESERVE(&arrangement->pool, keeps, count))
        return;
    memcpy(keeps->at + keeps->count, listed, count * sizeof *listed);
    keeps->count += (uint32_t)count;
    add_to_layout(arrangement, end);
    add_to_layout(arrangement, count);
    add_to_layout(arrangement, solder_topology_serial(fusion));
}

/* Pins change where results go, and one may then land on an input that ggml alone would have
 * spared, which the program sets once and computes with twice. So the inputs outlast the CPU's last
 * node. Beside a device, a leaf without the flag may lie there. */
static void keep_inputs(Arrangement *arrangement, const Arranger *arranger,
                        const TensorIndex *index, struct ggml_tensor *until, Keeps *keeps)
{
    const bool is_alone =
        !arranger->scheduler || ggml_backend_sched_get_n_backends(arranger->scheduler) == 1;
    for (uint32_t id = 0; id < index->entries.count; id++) {
        struct ggml_tensor *leaf = index->entries.at[id].tensor;
        if (leaf->op == GGML_OP_NONE && !leaf->data && !leaf->buffer && !leaf->view_src &&
            (is_alone || leaf->flags & arranger->abi->input_flag) &&
            PUSH(&arrangement->pool, keeps, (solder_ggml_keep){leaf, until}))
            add_to_layout(arrangement, id);
    }
}

/* No group reaches past a slice, so each stretch of the CPU's nodes is taken by itself. */
static void list_keeps(Arrangement *arrangement, const Arranger *arranger, const TensorIndex *index,
                       Keeps *keeps)
{
    const size_t count = (size_t)arrangement->node_count;
    const size_t bytes = ggml_graph_overhead_custom(count, false);
    struct ggml_context *context = ggml_init((struct ggml_init_params){bytes, NULL, true});
    struct ggml_cgraph *stretch = ggml_new_graph_custom(context, count, false);
    struct ggml_tensor *last = NULL;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !may_leave_host(arranger, arrangement->nodes[i])) {
            ggml_graph_add_node(stretch, arrangement->nodes[i]);
        } else if (ggml_graph_n_nodes(stretch) > 0) {
            struct ggml_tensor *own_last = last_at_work(arranger->fusion, stretch);
            if (own_last)
                add_keeps(arrangement, arranger->fusion, stretch, i, keeps);
            last = own_last ? own_last : last;
            ggml_graph_clear(stretch);
        }
    }
    ggml_free(context);
    if (keeps->count > 0)
        keep_inputs(arrangement, arranger, index, last, keeps);
}

static void survey(Arrangement *arrangement, const Arranger *arranger, struct ggml_cgraph *graph,
                   Keeps *keeps)
{
    TensorIndex index;
    arrangement->is_by_hand = is_all_by_hand(graph);
    arrangement->counts_hold =
        solder_index_tensors(&index, &arrangement->pool, graph, false, NULL) == SOLDER_OK &&
        counts_hold(arranger->abi, graph, &index);
    if (arranger->fusion && arrangement->counts_hold && index.entries.count <= arranger->capacity)
        list_keeps(arrangement, arranger, &index, keeps);
    if ((size_t)solder_count_pins(keeps->at, keeps->count) >= arranger->capacity / 2)
        arrangement->layout = keeps->count = 0;
}

void solder_arrangement_renew(Arrangement *arrangement, const Arranger *arranger,
                              struct ggml_cgraph *graph)
{
    const uint64_t last_layout = arrangement->layout;
    const bool had_spare_pin = arrangement->has_spare_pin;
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
     * whose tensors fit. Those offsets are wrong if the pins are elsewhere, so then the counts
     * differ. If they are where they were, the count stays, and nothing is reserved again. */
    arrangement->has_spare_pin = arrangement->layout == last_layout
                                     ? had_spare_pin
                                     : ggml_graph_n_nodes(arrangement->graph) == last_count;
    if (arrangement->has_spare_pin)
        ggml_graph_add_node(arrangement->graph, solder_new_pin(arrangement->context, NULL, 0));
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
