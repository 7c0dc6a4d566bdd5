/* The overlap guard: a kernel may read and write in any order, unless its rule says otherwise. */
#include "runtime/graph/window.h"
#include "runtime/plan/trial.h"

static int64_t address_of(const solder_graph *graph, const solder_tensor *tensor)
{
    return graph->details.at[tensor->base].address + tensor->offset;
}

/* A window that reaches the end of its storage takes the host's padding with it. */
static int64_t end_address_of(const solder_graph *graph, const solder_tensor *tensor)
{
    const TensorDetails *storage = &graph->details.at[tensor->base];
    const bool reaches_end = solder_window_end(tensor) == graph->tensors.at[tensor->base].bytes;
    return storage->address + (reaches_end ? storage->padded_bytes : solder_window_end(tensor));
}

static inline bool share_bytes(const Trial *trial, const solder_tensor *a, const solder_tensor *b)
{
    const solder_graph *graph = trial->group.scene.graph;
    if (a->base == b->base)
        return solder_windows_overlap(a, b);
    return trial->units->placement &&
           graph->details.at[a->base].buffer == graph->details.at[b->base].buffer &&
           address_of(graph, a) < end_address_of(graph, b) &&
           address_of(graph, b) < end_address_of(graph, a);
}

static bool may_share(const Trial *trial, const Bound *out, const Bound *in)
{
    const solder_graph *graph = trial->group.scene.graph;
    if (in->command > out->command)
        return in->internal && in->tensor->origin == out->tensor->origin;
    if (in->command < out->command || in->encoded)
        return true;
    return names_include(out->parameter->overlaps, in->parameter->name) ||
           (names_include(out->parameter->reuses, in->parameter->name) &&
            address_of(graph, out->tensor) == address_of(graph, in->tensor) &&
            solder_windows_congruent(out->tensor, in->tensor));
}

bool solder_guard_overlap(solder_group *group)
{
    Trial *trial = trial_of(group);
    for (uint32_t i = 0; i < trial->outs.count; i++) {
        const Bound *out = &trial->outs.at[i];
        for (const Bound *other = trial->outs.at; other < out; other++)
            if (share_bytes(trial, out->tensor, other->tensor))
                return trial_refuse(trial, SOLDER_GUARD_OVERLAP, out->id, other->id);
        /* On a storage that its own node alone writes, an `in` can only be reading it back. */
        if (!trial->units->placement &&
            !(group->scene.tensors[out->tensor->base].flags & SOLDER_REWRITTEN))
            continue;
        for (uint32_t k = 0; k < trial->ins.count; k++) {
            const Bound *in = &trial->ins.at[k];
            if (share_bytes(trial, out->tensor, in->tensor) && !may_share(trial, out, in))
                return trial_refuse(trial, SOLDER_GUARD_OVERLAP, out->id, in->id);
        }
    }
    return trial_pass(trial, SOLDER_GUARD_OVERLAP);
}
