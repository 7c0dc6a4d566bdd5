/* The guards that ask what a group leaves unwritten, and whether its nodes are free. Wiring,
 * ordering and overlap each have a file. */
#include "runtime/graph/window.h"
#include "runtime/plan/trial.h"

const char *solder_guard_name(solder_guard guard)
{
    static const char *const names[SOLDER_GUARD_COUNT] = {
        "outside-reader", "lost-write", "wiring", "coverage", "ordering", "overlap", "domain"};
    return names[guard];
}

/* Only an `out` on the node itself counts: the same bytes from another node are another value. */
static inline bool stores(const Trial *trial, solder_id node, solder_id window)
{
    const solder_scene *scene = &trial->group.scene;
    for (uint32_t i = 0; i < trial->outs.count; i++) {
        const Bound *out = &trial->outs.at[i];
        if (out->tensor->origin == node &&
            (out->id == window ||
             solder_window_contains(scene->graph->dialect, out->tensor, &scene->tensors[window])))
            return true;
    }
    return false;
}

static inline bool is_read_inside(const Trial *trial, const Edge *edge)
{
    const solder_id reader = edge->node[AFTER];
    return reader != THE_WORLD && trial_covers(trial, reader);
}

/* Whether a node is covered, and only covered nodes read what it leaves in its window. */
static bool is_private(const Trial *trial, solder_id node)
{
    if (node == THE_WORLD || !trial_covers(trial, node))
        return false;
    FOR_EACH_EDGE (edge, &trial->units->flow, node, AFTER)
        if (edge->tensor == LEFTOVERS ||
            (edge->tensor != ONLY_ORDER && !is_read_inside(trial, edge)))
            return false;
    return true;
}

/* The window through which an edge shows a covered value to the outside, or SOLDER_NONE. */
static inline solder_id shown_outside(const Trial *trial, const Edge *edge)
{
    if (edge->tensor == LEFTOVERS)
        return is_private(trial, edge->node[AFTER]) ? SOLDER_NONE : edge->node[BEFORE];
    return !is_read_inside(trial, edge) && edge->tensor != ONLY_ORDER ? edge->tensor : SOLDER_NONE;
}

static bool writes_a_leaf(const solder_tensor *tensors, solder_id node)
{
    return tensors[tensors[node].base].op == SOLDER_OP_LEAF;
}

bool solder_is_needed(solder_group *group, solder_id step)
{
    const Trial *trial = trial_of(group);
    const solder_tensor *tensors = group->scene.tensors;
    if (step == SOLDER_NONE)
        return false;
    if (writes_a_leaf(tensors, step))
        return true;
    FOR_EACH_EDGE (edge, &trial->units->flow, tensors[step].origin, AFTER) {
        const solder_id shown = shown_outside(trial, edge);
        if (shown != SOLDER_NONE && solder_windows_overlap(&tensors[shown], &tensors[step]))
            return true;
    }
    return false;
}

bool solder_guard_outside_reader(solder_group *group)
{
    Trial *trial = trial_of(group);
    for (size_t i = 0; i < trial->size; i++) {
        const solder_id node = trial->covers[i];
        if (stores(trial, node, node))
            continue;
        FOR_EACH_EDGE (edge, &trial->units->flow, node, AFTER) {
            const solder_id shown = shown_outside(trial, edge);
            /* What is left of a write to a leaf is the next guard's to report. */
            if (shown == SOLDER_NONE ||
                (edge->tensor == LEFTOVERS && writes_a_leaf(group->scene.tensors, node)))
                continue;
            if (!stores(trial, node, shown))
                return trial_refuse(trial, SOLDER_GUARD_OUTSIDE_READER, node, edge->node[AFTER]);
        }
    }
    return trial_pass(trial, SOLDER_GUARD_OUTSIDE_READER);
}

bool solder_guard_lost_write(solder_group *group)
{
    Trial *trial = trial_of(group);
    const solder_tensor *tensors = group->scene.tensors;
    for (size_t i = 0; i < trial->size; i++) {
        const solder_id node = trial->covers[i];
        if (tensors[node].base != node && writes_a_leaf(tensors, node) &&
            !stores(trial, node, node))
            return trial_refuse(trial, SOLDER_GUARD_LOST_WRITE, node, tensors[node].base);
    }
    return trial_pass(trial, SOLDER_GUARD_LOST_WRITE);
}

bool solder_guard_coverage(solder_group *group)
{
    Trial *trial = trial_of(group);
    const Node *nodes = trial->units->nodes;
    for (size_t i = 0; i < trial->size; i++) {
        const solder_id node = trial->covers[i];
        if (i > 0 && node == trial->covers[i - 1])
            return trial_refuse(trial, SOLDER_GUARD_COVERAGE, node, SOLDER_NONE);
        if (nodes[node].group == SOLDER_NONE)
            continue;
        solder_id last = node;
        while (nodes[last].next_member != SOLDER_NONE)
            last = nodes[last].next_member;
        return trial_refuse(trial, SOLDER_GUARD_COVERAGE, node, last);
    }
    return trial_pass(trial, SOLDER_GUARD_COVERAGE);
}

bool solder_refuse_domain(solder_group *group, int32_t site, solder_id tensor)
{
    trial_of(group)->refusal = (Refusal){
        .guard = SOLDER_GUARD_DOMAIN, .site = site, .node = tensor, .witness = SOLDER_NONE};
    return false;
}
