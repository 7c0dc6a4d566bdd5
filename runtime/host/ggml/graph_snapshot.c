#include "runtime/host/ggml/graph_snapshot.h"

#include "runtime/graph/plan.h"

#include <string.h>

/* All that planning reads of a tensor lies before its name, and what does not depend on where
 * things are, the type aside, lies between `ne` and `src`. */
enum {
    PLANNED_BYTES = offsetof(struct ggml_tensor, name),
    SHAPE_START = offsetof(struct ggml_tensor, ne),
    SHAPE_BYTES = offsetof(struct ggml_tensor, src) - SHAPE_START
};
#define LIES_IN(field, start, bytes) (offsetof(struct ggml_tensor, field) - (start) < (bytes))
_Static_assert(LIES_IN(nb, SHAPE_START, SHAPE_BYTES) && LIES_IN(op, SHAPE_START, SHAPE_BYTES) &&
                   LIES_IN(op_params, SHAPE_START, SHAPE_BYTES) &&
                   LIES_IN(flags, SHAPE_START, SHAPE_BYTES) && LIES_IN(type, 0, PLANNED_BYTES) &&
                   LIES_IN(buffer, 0, PLANNED_BYTES) && LIES_IN(src, 0, PLANNED_BYTES) &&
                   LIES_IN(view_src, 0, PLANNED_BYTES) && LIES_IN(view_offs, 0, PLANNED_BYTES) &&
                   LIES_IN(data, 0, PLANNED_BYTES),
               "struct ggml_tensor has been rearranged");

static ggml_backend_buffer_type_t type_of_buffer(ggml_backend_buffer_t buffer)
{
    return buffer ? ggml_backend_buffer_get_type(buffer) : NULL;
}

/* ---- Taking it ---- */

static bool find_region(GraphSnapshot *snapshot, Pool *pool, solder_id id)
{
    TensorSnapshot *saved = &snapshot->tensors[id];
    ggml_backend_buffer_t buffer = saved->copy.buffer;
    uint32_t region = 0;
    while (region < snapshot->regions.count && snapshot->regions.at[region].candidate != buffer)
        region++;
    saved->region = region;
    if (region < snapshot->regions.count)
        return true;
    return PUSH(pool, &snapshot->regions,
                (BufferSnapshot){.witness = id,
                                 .candidate = buffer,
                                 .type = type_of_buffer(buffer),
                                 .is_host = !buffer || ggml_backend_buffer_is_host(buffer),
                                 .start = UINTPTR_MAX});
}

static void widen_region(BufferSnapshot *region, const struct ggml_tensor *tensor, size_t bytes)
{
    const uintptr_t start = (uintptr_t)tensor->data, end = start + bytes;
    region->start = start < region->start ? start : region->start;
    region->end = end > region->end ? end : region->end;
}

static bool save_tensor(GraphSnapshot *snapshot, Pool *pool, solder_id id, const solder_plan *plan)
{
    const IndexedTensor *entry = &snapshot->index.entries.at[id];
    TensorSnapshot *saved = &snapshot->tensors[id];
    saved->tensor = entry->tensor;
    memcpy(&saved->copy, entry->tensor, PLANNED_BYTES);
    if (entry->node != NOT_A_NODE)
        snapshot->nodes[entry->node] = entry->tensor;
    if (entry->base != SOLDER_NONE) {
        saved->offset = solder_offset_in_base(entry->tensor);
        return true;
    }
    if (!find_region(snapshot, pool, id))
        return false;
    widen_region(&snapshot->regions.at[saved->region], entry->tensor,
                 plan ? (size_t)plan->graph->tensors.at[id].bytes : ggml_nbytes(entry->tensor));
    return true;
}

/* A new reader matters only to a storage that a group writes, and a lost one only where there was
 * one. Where the host moves tensors, it matters to any. */
static bool choose_watches(GraphSnapshot *snapshot, Pool *pool, const solder_ggml_options *options,
                           const struct ggml_cgraph *graph, const solder_plan *plan)
{
    const TensorIndex *index = &snapshot->index;
    const solder_tensor *tensors = plan->graph->tensors.at;
    bool *fused = solder_pool_zeroed(pool, index->entries.count, sizeof *fused);
    if (!fused)
        return false;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        const PlanGroup *group = &plan->groups.at[i];
        for (uint32_t k = 0; group->rule && k < group->covers.count; k++)
            fused[tensors[plan->covers.at[group->covers.first + k]].base] = true;
    }
    for (int32_t node = 0; node < index->node_count; node++) {
        const solder_tensor *tensor = &tensors[index->nodes[node]];
        const bool matters =
            (fused[tensor->base] || !plan->placed) && tensors[tensor->base].op != SOLDER_OP_LEAF;
        if ((matters || tensor->flags & SOLDER_OUTPUT) &&
            !PUSH(pool, &snapshot->watches,
                  (WatchedNode){node, options->use_count(options->host, graph, node)}))
            return false;
    }
    solder_pool_free(pool, fused);
    return true;
}

bool solder_snapshot_take(GraphSnapshot *snapshot, Pool *pool, const solder_ggml_options *options,
                          struct ggml_cgraph *graph, const solder_plan *plan)
{
    const TensorIndex *index = &snapshot->index;
    snapshot->is_view = ggml_graph_size(graph) == 0;
    snapshot->tensors = solder_pool_alloc(pool, index->entries.count, sizeof(TensorSnapshot));
    snapshot->nodes = solder_pool_alloc(pool, (size_t)index->node_count, sizeof *snapshot->nodes);
    if (!snapshot->tensors || !snapshot->nodes)
        return false;
    for (uint32_t id = 0; id < index->entries.count; id++)
        if (!save_tensor(snapshot, pool, (solder_id)id, plan))
            return false;
    return !plan || !options->use_count || choose_watches(snapshot, pool, options, graph, plan);
}

/* ---- Comparing ---- */

static bool has_same_outline(const GraphSnapshot *snapshot, struct ggml_cgraph *graph)
{
    return ggml_graph_n_nodes(graph) == snapshot->index.node_count &&
           (ggml_graph_size(graph) == 0) == snapshot->is_view;
}

static bool has_same_readers(const GraphSnapshot *snapshot, const solder_ggml_options *options,
                             const struct ggml_cgraph *graph)
{
    for (uint32_t i = 0; i < snapshot->watches.count; i++) {
        const WatchedNode *watch = &snapshot->watches.at[i];
        if (options->use_count(options->host, graph, watch->node) != watch->use_count)
            return false;
    }
    return true;
}

/* Both comparisons go backwards. A leaf is then reached only after a tensor that is known to be
 * alive has been seen to point at it. */
bool solder_snapshot_is(const GraphSnapshot *snapshot, const solder_ggml_options *options,
                        struct ggml_cgraph *graph)
{
    const size_t node_bytes = (size_t)snapshot->index.node_count * sizeof *snapshot->nodes;
    if (!has_same_outline(snapshot, graph) ||
        (node_bytes && memcmp(ggml_graph_nodes(graph), snapshot->nodes, node_bytes) != 0))
        return false;
    const TensorSnapshot *first = snapshot->tensors;
    for (const TensorSnapshot *each = first + snapshot->index.entries.count; each != first;) {
        each--;
        if (memcmp(each->tensor, &each->copy, PLANNED_BYTES) != 0)
            return false;
    }
    for (uint32_t i = 0; i < snapshot->regions.count; i++) {
        const BufferSnapshot *region = &snapshot->regions.at[i];
        if (type_of_buffer(first[region->witness].copy.buffer) != region->type)
            return false;
    }
    return has_same_readers(snapshot, options, graph);
}

static bool find_candidates(GraphSnapshot *snapshot, struct ggml_tensor **nodes)
{
    for (uint32_t id = snapshot->index.entries.count; id-- > 0;) {
        const IndexedTensor *entry = &snapshot->index.entries.at[id];
        TensorSnapshot *saved = &snapshot->tensors[id];
        struct ggml_tensor *found;
        if (entry->node != NOT_A_NODE) {
            found = nodes[entry->node];
        } else {
            const struct ggml_tensor *finder = snapshot->tensors[entry->finder].candidate;
            found = entry->slot == VIEW_SLOT ? finder->view_src : finder->src[entry->slot];
        }
        if (!found || found->type != saved->copy.type ||
            memcmp((char *)found + SHAPE_START, (char *)&saved->copy + SHAPE_START, SHAPE_BYTES) !=
                0)
            return false;
        saved->candidate = found;
    }
    return true;
}

/* Two buffers may wrap the same memory, and a tensor with no buffer may point anywhere. */
static bool may_newly_overlap(const BufferSnapshot *a, const BufferSnapshot *b)
{
    return a->is_host && b->is_host && a->shift != b->shift &&
           a->start + a->shift < b->end + b->shift && b->start + b->shift < a->end + a->shift;
}

/* Buffers that were distinct must still be, or tensors could overlap that did not. */
static bool pair_regions(GraphSnapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->regions.count; i++) {
        BufferSnapshot *region = &snapshot->regions.at[i];
        const TensorSnapshot *witness = &snapshot->tensors[region->witness];
        region->candidate = witness->candidate->buffer;
        region->shift = (uintptr_t)witness->candidate->data - (uintptr_t)witness->copy.data;
        if (type_of_buffer(region->candidate) != region->type ||
            !witness->candidate->data != !witness->copy.data)
            return false;
        for (const BufferSnapshot *other = snapshot->regions.at; other < region; other++)
            if (other->candidate == region->candidate || may_newly_overlap(other, region))
                return false;
    }
    return true;
}

static bool is_linked_alike(const GraphSnapshot *snapshot, const IndexedTensor *entry,
                            const TensorSnapshot *saved)
{
    const TensorSnapshot *all = snapshot->tensors;
    const struct ggml_tensor *now = saved->candidate;
    for (int32_t i = 0; i < entry->slots; i++)
        if (now->src[i] != (entry->src[i] == SOLDER_NONE ? NULL : all[entry->src[i]].candidate))
            return false;
    if (entry->base != SOLDER_NONE)
        return now->view_src == all[entry->base].candidate &&
               solder_offset_in_base(now) == saved->offset;
    const BufferSnapshot *region = &snapshot->regions.at[saved->region];
    return !now->view_src && now->buffer == region->candidate &&
           (uintptr_t)now->data - (uintptr_t)saved->copy.data == region->shift;
}

bool solder_snapshot_follow(GraphSnapshot *snapshot, const solder_ggml_options *options,
                            struct ggml_cgraph *graph)
{
    const TensorIndex *index = &snapshot->index;
    if (!has_same_outline(snapshot, graph) || !find_candidates(snapshot, ggml_graph_nodes(graph)) ||
        !pair_regions(snapshot))
        return false;
    for (uint32_t id = 0; id < index->entries.count; id++)
        if (!is_linked_alike(snapshot, &index->entries.at[id], &snapshot->tensors[id]))
            return false;
    if (!has_same_readers(snapshot, options, graph))
        return false;

    for (uint32_t id = 0; id < index->entries.count; id++) {
        TensorSnapshot *saved = &snapshot->tensors[id];
        saved->tensor = saved->candidate;
        memcpy(&saved->copy, saved->tensor, PLANNED_BYTES);
    }
    for (uint32_t i = 0; i < snapshot->regions.count; i++) {
        BufferSnapshot *region = &snapshot->regions.at[i];
        region->start += region->shift;
        region->end += region->shift;
    }
    for (int32_t node = 0; node < index->node_count; node++)
        snapshot->nodes[node] = snapshot->tensors[index->nodes[node]].tensor;
    return true;
}
