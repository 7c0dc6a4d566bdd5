#include "runtime/host/ggml/likeness.h"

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

static bool find_region(Likeness *likeness, Pool *pool, solder_id id)
{
    Portrait *portrait = &likeness->portraits[id];
    ggml_backend_buffer_t buffer = portrait->copy.buffer;
    for (portrait->region = 0; portrait->region < likeness->regions.count; portrait->region++)
        if (likeness->portraits[likeness->regions.at[portrait->region].witness].copy.buffer ==
            buffer)
            return true;
    return PUSH(pool, &likeness->regions,
                (Region){.witness = id,
                         .type = type_of_buffer(buffer),
                         .is_host = !buffer || ggml_backend_buffer_is_host(buffer),
                         .start = UINTPTR_MAX});
}

static void widen_region(Region *region, const struct ggml_tensor *tensor)
{
    const uintptr_t start = (uintptr_t)tensor->data, end = start + ggml_nbytes(tensor);
    region->start = start < region->start ? start : region->start;
    region->end = end > region->end ? end : region->end;
}

static bool take_portrait(Likeness *likeness, Pool *pool, solder_id id)
{
    const Member *member = &likeness->census.members.at[id];
    Portrait *portrait = &likeness->portraits[id];
    portrait->tensor = member->tensor;
    portrait->offset = solder_view_offset(member->tensor);
    memcpy(&portrait->copy, member->tensor, PLANNED_BYTES);
    if (member->node != NOT_A_NODE)
        likeness->nodes[member->node] = member->tensor;
    if (member->base != SOLDER_NONE)
        return true;
    if (!find_region(likeness, pool, id))
        return false;
    widen_region(&likeness->regions.at[portrait->region], member->tensor);
    return true;
}

/* A new reader matters only to a storage that a group writes, and a lost one only where there was
 * one. */
static bool choose_watches(Likeness *likeness, Pool *pool, const solder_ggml_options *options,
                           const struct ggml_cgraph *graph, const solder_plan *plan)
{
    const Census *census = &likeness->census;
    const solder_tensor *tensors = plan->graph->tensors.at;
    bool *fused = solder_pool_zeroed(pool, census->members.count, sizeof *fused);
    if (!fused)
        return false;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        const PlanGroup *group = &plan->groups.at[i];
        for (uint32_t k = 0; group->rule && k < group->covers.count; k++)
            fused[tensors[plan->covers.at[group->covers.first + k]].base] = true;
    }
    for (int32_t node = 0; node < census->node_count; node++) {
        const solder_tensor *tensor = &tensors[census->nodes[node]];
        const bool matters = fused[tensor->base] && tensors[tensor->base].op != SOLDER_OP_LEAF;
        if ((matters || tensor->flags & SOLDER_OUTPUT) &&
            !PUSH(pool, &likeness->watches,
                  (Watch){node, options->use_count(options->host, graph, node)}))
            return false;
    }
    solder_pool_free(pool, fused);
    return true;
}

bool solder_likeness_take(Likeness *likeness, Pool *pool, const solder_ggml_options *options,
                          struct ggml_cgraph *graph, const solder_plan *plan)
{
    const Census *census = &likeness->census;
    likeness->is_view = ggml_graph_size(graph) == 0;
    likeness->portraits = solder_pool_alloc(pool, census->members.count, sizeof(Portrait));
    likeness->nodes = solder_pool_alloc(pool, (size_t)census->node_count, sizeof *likeness->nodes);
    if (!likeness->portraits || !likeness->nodes)
        return false;
    for (uint32_t id = 0; id < census->members.count; id++)
        if (!take_portrait(likeness, pool, (solder_id)id))
            return false;
    return !plan || !options->use_count || choose_watches(likeness, pool, options, graph, plan);
}

/* ---- Comparing ---- */

static bool has_same_outline(const Likeness *likeness, struct ggml_cgraph *graph)
{
    return ggml_graph_n_nodes(graph) == likeness->census.node_count &&
           (ggml_graph_size(graph) == 0) == likeness->is_view;
}

static bool has_same_readers(const Likeness *likeness, const solder_ggml_options *options,
                             const struct ggml_cgraph *graph)
{
    for (uint32_t i = 0; i < likeness->watches.count; i++) {
        const Watch *watch = &likeness->watches.at[i];
        if (options->use_count(options->host, graph, watch->node) != watch->use_count)
            return false;
    }
    return true;
}

/* Both comparisons go backwards. A leaf is then reached only after a tensor that is known to be
 * alive has been seen to point at it. */
bool solder_likeness_is(const Likeness *likeness, const solder_ggml_options *options,
                        struct ggml_cgraph *graph)
{
    const size_t node_bytes = (size_t)likeness->census.node_count * sizeof *likeness->nodes;
    if (!has_same_outline(likeness, graph) ||
        (node_bytes && memcmp(ggml_graph_nodes(graph), likeness->nodes, node_bytes) != 0))
        return false;
    const Portrait *first = likeness->portraits;
    for (const Portrait *each = first + likeness->census.members.count; each != first;) {
        each--;
        if (memcmp(each->tensor, &each->copy, PLANNED_BYTES) != 0)
            return false;
    }
    for (uint32_t i = 0; i < likeness->regions.count; i++) {
        const Region *region = &likeness->regions.at[i];
        if (type_of_buffer(first[region->witness].copy.buffer) != region->type)
            return false;
    }
    return has_same_readers(likeness, options, graph);
}

static bool find_candidates(Likeness *likeness, struct ggml_tensor **nodes)
{
    for (uint32_t id = likeness->census.members.count; id-- > 0;) {
        const Member *member = &likeness->census.members.at[id];
        Portrait *portrait = &likeness->portraits[id];
        struct ggml_tensor *found;
        if (member->node != NOT_A_NODE) {
            found = nodes[member->node];
        } else {
            const struct ggml_tensor *finder = likeness->portraits[member->finder].candidate;
            found = member->slot == VIEW_SLOT ? finder->view_src : finder->src[member->slot];
        }
        if (!found || found->type != portrait->copy.type ||
            memcmp((char *)found + SHAPE_START, (char *)&portrait->copy + SHAPE_START,
                   SHAPE_BYTES) != 0)
            return false;
        portrait->candidate = found;
    }
    return true;
}

/* Two buffers may wrap the same memory, and a tensor with no buffer may point anywhere. */
static bool may_newly_overlap(const Region *a, const Region *b)
{
    return a->is_host && b->is_host && a->shift != b->shift &&
           a->start + a->shift < b->end + b->shift && b->start + b->shift < a->end + a->shift;
}

/* Buffers that were distinct must still be, or tensors could overlap that did not. */
static bool pair_regions(Likeness *likeness)
{
    for (uint32_t i = 0; i < likeness->regions.count; i++) {
        Region *region = &likeness->regions.at[i];
        const Portrait *witness = &likeness->portraits[region->witness];
        region->candidate = witness->candidate->buffer;
        region->shift = (uintptr_t)witness->candidate->data - (uintptr_t)witness->copy.data;
        if (type_of_buffer(region->candidate) != region->type ||
            !witness->candidate->data != !witness->copy.data)
            return false;
        for (const Region *other = likeness->regions.at; other < region; other++)
            if (other->candidate == region->candidate || may_newly_overlap(other, region))
                return false;
    }
    return true;
}

static bool is_linked_alike(const Likeness *likeness, const Member *member,
                            const Portrait *portrait)
{
    const Portrait *all = likeness->portraits;
    const struct ggml_tensor *now = portrait->candidate;
    for (int32_t i = 0; i < member->slots; i++)
        if (now->src[i] != (member->src[i] == SOLDER_NONE ? NULL : all[member->src[i]].candidate))
            return false;
    if (member->base != SOLDER_NONE)
        return now->view_src == all[member->base].candidate &&
               solder_view_offset(now) == portrait->offset;
    const Region *region = &likeness->regions.at[portrait->region];
    return !now->view_src && now->buffer == region->candidate &&
           (uintptr_t)now->data - (uintptr_t)portrait->copy.data == region->shift;
}

bool solder_likeness_follow(Likeness *likeness, const solder_ggml_options *options,
                            struct ggml_cgraph *graph)
{
    const Census *census = &likeness->census;
    if (!has_same_outline(likeness, graph) || !find_candidates(likeness, ggml_graph_nodes(graph)) ||
        !pair_regions(likeness))
        return false;
    for (uint32_t id = 0; id < census->members.count; id++)
        if (!is_linked_alike(likeness, &census->members.at[id], &likeness->portraits[id]))
            return false;
    if (!has_same_readers(likeness, options, graph))
        return false;

    for (uint32_t id = 0; id < census->members.count; id++) {
        Portrait *portrait = &likeness->portraits[id];
        portrait->tensor = portrait->candidate;
        memcpy(&portrait->copy, portrait->tensor, PLANNED_BYTES);
    }
    for (uint32_t i = 0; i < likeness->regions.count; i++) {
        Region *region = &likeness->regions.at[i];
        region->start += region->shift;
        region->end += region->shift;
    }
    for (int32_t node = 0; node < census->node_count; node++)
        likeness->nodes[node] = likeness->portraits[census->nodes[node]].tensor;
    return true;
}
