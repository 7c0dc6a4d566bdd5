#include "runtime/plan/placement.h"

#include "runtime/base/error.h"
#include "runtime/plan/segments.h"

typedef struct {
    Placement *placement;
    solder_error *error;
    Segments segments;
    VECTOR(SegmentMap) buffers;
} Layout;

static const solder_tensor *tensor_of(const Placement *p, solder_id id)
{
    return &p->graph->tensors.at[id];
}

static bool is_leaf(const Placement *p, solder_id storage)
{
    return tensor_of(p, storage)->op == SOLDER_OP_LEAF;
}

/* Fills in the storages that a node touches, its own first, and returns how many. */
static inline size_t storages_of(const Placement *p, solder_id id, solder_id *storages)
{
    const solder_tensor *node = tensor_of(p, id);
    size_t count = 0;
    storages[count++] = node->base;
    for (uint32_t reads = node->reads, i = 0; reads; reads >>= 1, i++)
        if (reads & 1U)
            storages[count++] = tensor_of(p, node->src[i])->base;
    return count;
}

/* ---- Reading the addresses ---- */

static inline void add_user(Placement *p, solder_id id, solder_id base, IdVector *births)
{
    Storage *storage = &p->storages[base];
    if (!storage->users && !is_leaf(p, base))
        births->at[births->count++] = base;
    p->users.at[p->users.count] = (User){id, storage->users};
    storage->users = p->users.count++;
}

/* Lists each storage's users, and the storages that are not leaves in order of first use. Both
 * lists have room. */
static void list_users(Placement *p, IdVector *births)
{
    const solder_tensor *tensors = p->graph->tensors.at;
    for (solder_id id = 0, count = (solder_id)p->graph->tensors.count; id < count; id++) {
        const solder_tensor *node = &tensors[id];
        if (!(node->flags & SOLDER_COMPUTES))
            continue;
        for (uint32_t i = node->src_count; i-- > 0;)
            if (node->reads >> i & 1U)
                add_user(p, id, tensors[node->src[i]].base, births);
        add_user(p, id, node->base, births);
    }
}

static solder_id first_user(const Placement *p, solder_id storage)
{
    if (tensor_of(p, storage)->flags & SOLDER_COMPUTES)
        return storage;
    const User *user = &p->users.at[p->storages[storage].users];
    while (user->next)
        user = &p->users.at[user->next];
    return user->node;
}

static bool still_needed(const Placement *p, solder_id old, solder_id fresh)
{
    if (is_leaf(p, fresh))
        return (tensor_of(p, old)->flags | tensor_of(p, fresh)->flags) & SOLDER_REWRITTEN;
    return p->users.at[p->storages[old].users].node > first_user(p, fresh);
}

static solder_status hand_over(Layout *layout, const Segment *bytes, solder_id fresh)
{
    Placement *p = layout->placement;
    const solder_id old = bytes->owner;
    if (still_needed(p, old, fresh))
        return solder_fail(
            layout->error, SOLDER_INVALID,
            "tensor %d (%.64s) is placed over tensor %d (%.64s), which is still in use", fresh,
            p->graph->details.at[fresh].name, old, p->graph->details.at[old].name);
    const Handover handover = {
        .storage = {old, fresh},
        .next = {p->storages[fresh].handovers[BEFORE], p->storages[old].handovers[AFTER]},
        .start = bytes->start,
        .end = bytes->end,
    };
    p->storages[fresh].handovers[BEFORE] = p->storages[old].handovers[AFTER] = p->handovers.count;
    return PUSH(p->pool, &p->handovers, handover) ? SOLDER_OK : solder_fail_memory(layout->error);
}

static SegmentMap *open_buffer(Layout *layout, int32_t buffer)
{
    Pool *pool = layout->placement->pool;
    while (layout->buffers.count <= (uint32_t)buffer)
        if (!PUSH(pool, &layout->buffers, 0))
            return NULL;
    SegmentMap *map = &layout->buffers.at[buffer];
    return solder_segments_open(pool, &layout->segments, map, SOLDER_NONE) ? map : NULL;
}

/* Lists the leaves in use and the outputs. In a buffer that nothing writes, as that of the weights,
 * addresses add no order, so only the others are opened. */
static bool survey_buffers(Layout *layout, IdVector *leaves, IdVector *outputs)
{
    const Placement *p = layout->placement;
    const solder_tensor *tensors = p->graph->tensors.at;
    for (solder_id id = 0, count = (solder_id)p->graph->tensors.count, opened = SOLDER_NONE;
         id < count; id++) {
        const uint32_t flags = tensors[id].flags;
        if (flags & SOLDER_OUTPUT && tensors[id].bytes > 0 && !PUSH(p->pool, outputs, id))
            return false;
        if (!p->storages[id].users)
            continue;
        if (tensors[id].op == SOLDER_OP_LEAF && !PUSH(p->pool, leaves, id))
            return false;
        const bool is_written = tensors[id].op != SOLDER_OP_LEAF || flags & SOLDER_REWRITTEN;
        const int32_t buffer = p->graph->details.at[id].buffer;
        if (is_written && buffer != opened && flags & SOLDER_PLACED &&
            !open_buffer(layout, opened = buffer))
            return false;
    }
    return true;
}

static solder_status lay_down(Layout *layout, solder_id storage)
{
    const solder_graph *graph = layout->placement->graph;
    const TensorDetails *details = &graph->details.at[storage];
    if (!(graph->tensors.at[storage].flags & SOLDER_PLACED))
        return solder_fail(layout->error, SOLDER_INVALID,
                           "tensor %d (%.64s) has no address, which a placed plan needs", storage,
                           details->name);
    if ((uint32_t)details->buffer >= layout->buffers.count || !layout->buffers.at[details->buffer])
        return SOLDER_OK;
    SegmentMap *map = &layout->buffers.at[details->buffer];
    if (!solder_segments_make_room(layout->placement->pool, &layout->segments))
        return solder_fail_memory(layout->error);

    const int64_t end = details->address + details->padded_bytes;
    const Segment *bytes = solder_segments_cut(&layout->segments, map, details->address);
    if (bytes->end != end)
        solder_segments_cut(&layout->segments, map, end);
    for (; bytes->start < end; bytes = &layout->segments.at[bytes->next]) {
        const solder_status status =
            bytes->owner == SOLDER_NONE ? SOLDER_OK : hand_over(layout, bytes, storage);
        if (status != SOLDER_OK)
            return status;
    }
    solder_segments_assign(&layout->segments, map, details->address, end, storage);
    return SOLDER_OK;
}

static solder_status check_output_survives(const Placement *p, solder_id output,
                                           solder_error *error)
{
    const solder_tensor *tensor = tensor_of(p, output);
    const int64_t start = p->graph->details.at[tensor->base].address + tensor->offset;
    for (uint32_t i = p->storages[tensor->base].handovers[AFTER]; i;) {
        const Handover *handover = &p->handovers.at[i];
        const solder_id heir = handover->storage[AFTER];
        if (!is_leaf(p, heir) && handover->start < start + tensor->bytes && start < handover->end)
            return solder_fail(error, SOLDER_INVALID,
                               "tensor %d (%.64s) is placed over tensor %d (%.64s), an output",
                               heir, p->graph->details.at[heir].name, output,
                               p->graph->details.at[output].name);
        i = handover->next[AFTER];
    }
    return SOLDER_OK;
}

solder_status solder_placement_read(Placement *placement, Pool *pool, const solder_graph *graph,
                                    solder_error *error)
{
    Layout layout = {.placement = placement, .error = error};
    IdVector births = {0}, leaves = {0}, outputs = {0};
    *placement = (Placement){.pool = pool, .graph = graph};
    placement->storages = solder_pool_zeroed(pool, graph->tensors.count, sizeof(Storage));
    if (!placement->storages ||
        !RESERVE(pool, &placement->users, graph->operand_count + graph->compute_count + 1) ||
        !RESERVE(pool, &births, graph->tensors.count) ||
        !PUSH(pool, &placement->users, (User){0}) ||
        !PUSH(pool, &placement->handovers, (Handover){.start = 0}))
        return solder_fail_memory(error);
    list_users(placement, &births);
    if (!survey_buffers(&layout, &leaves, &outputs))
        return solder_fail_memory(error);

    /* Leaves hold their data from before the run. */
    solder_status status = SOLDER_OK;
    for (uint32_t i = 0; i < leaves.count && status == SOLDER_OK; i++)
        status = lay_down(&layout, leaves.at[i]);
    for (uint32_t i = 0; i < births.count && status == SOLDER_OK; i++) {
        placement->has_idle_storage |= !(graph->tensors.at[births.at[i]].flags & SOLDER_COMPUTES);
        status = lay_down(&layout, births.at[i]);
    }
    for (uint32_t i = 0; i < outputs.count && status == SOLDER_OK; i++)
        status = check_output_survives(placement, outputs.at[i], error);
    solder_pool_free(pool, layout.segments.at);
    solder_pool_free(pool, births.at);
    return status;
}

/* ---- Following them ---- */

/* A computed storage begins with its own node, which its other users follow anyway. */
static bool begins(const Placement *p, solder_id node, solder_id storage)
{
    return tensor_of(p, storage)->flags & SOLDER_COMPUTES ? node == storage : !is_leaf(p, storage);
}

static bool add_nodes(Placement *p, solder_id storage, Side side, IdVector *found,
                      int64_t *allowance)
{
    if (p->storages[storage].fused_away || (side == AFTER && is_leaf(p, storage)))
        return true;
    if (side == AFTER && tensor_of(p, storage)->flags & SOLDER_COMPUTES)
        return PUSH(p->pool, found, storage);
    for (uint32_t i = p->storages[storage].users; i && --*allowance >= 0; i = p->users.at[i].next)
        if (!PUSH(p->pool, found, p->users.at[i].node))
            return false;
    return true;
}

/* Looks through storages that are fused away, and through leaves, which may share their bytes. */
static bool follow(Placement *p, Stretch from, Side side, IdVector *found, int64_t *allowance)
{
    for (uint32_t i = p->storages[from.storage].handovers[side]; i && --*allowance >= 0;) {
        const Handover *handover = &p->handovers.at[i];
        const Stretch to = {handover->storage[side],
                            handover->start > from.start ? handover->start : from.start,
                            handover->end < from.end ? handover->end : from.end};
        i = handover->next[side];
        if (to.start >= to.end)
            continue;
        const bool see_through = p->storages[to.storage].fused_away || is_leaf(p, to.storage);
        if (!add_nodes(p, to.storage, side, found, allowance) ||
            (see_through && !PUSH(p->pool, &p->pending, to)))
            return false;
    }
    return true;
}

static inline bool follow_storage(Placement *p, solder_id node, solder_id id, Side side,
                                  IdVector *found, int64_t *allowance)
{
    const Storage *storage = &p->storages[id];
    if (storage->fused_away || !storage->handovers[side] ||
        (side == BEFORE && !begins(p, node, id)))
        return true;
    for (Stretch next = {id, 0, INT64_MAX};; next = p->pending.at[--p->pending.count]) {
        if (!follow(p, next, side, found, allowance))
            return false;
        if (p->pending.count == 0)
            return true;
    }
}

bool solder_placement_neighbors(Placement *placement, solder_id node, Side side, IdVector *found,
                                int64_t *allowance)
{
    solder_id storages[SOLDER_MAX_OPERANDS + 1];
    storages[0] = tensor_of(placement, node)->base;
    const bool only_its_own = side == BEFORE && !placement->has_idle_storage;
    const size_t count = only_its_own ? 1 : storages_of(placement, node, storages);
    for (size_t i = 0; i < count; i++)
        if (!follow_storage(placement, node, storages[i], side, found, allowance))
            return false;
    return true;
}
