/* The wiring guard: each covered node must see the bytes that the pattern says it sees. */
#include "runtime/graph/window.h"
#include "runtime/plan/trial.h"

static bool contains(const Trial *trial, const solder_tensor *outer, const solder_tensor *inner)
{
    return outer == inner ||
           solder_window_contains(trial->group.scene.graph->dialect, outer, inner);
}

static bool is_rewritten(const Trial *trial, const solder_tensor *tensor)
{
    return trial->group.scene.tensors[tensor->base].flags & SOLDER_REWRITTEN;
}

static bool stored_earlier(const Trial *trial, const Bound *in)
{
    for (uint32_t i = 0; i < trial->outs.count; i++) {
        const Bound *out = &trial->outs.at[i];
        if (out->command < in->command && out->tensor->origin == in->tensor->origin &&
            contains(trial, out->tensor, in->tensor))
            return true;
    }
    return false;
}

/* Whether `in` supplies an operand from memory. The bytes of a wider binding are ordered only
 * where a node reads them, so that will do only if nothing ever rewrites them. */
static bool supplies(const Trial *trial, const solder_tensor *in, const solder_tensor *operand)
{
    return in == operand || (contains(trial, in, operand) &&
                             (!is_rewritten(trial, operand) || contains(trial, operand, in)));
}

/* Marks the bindings that are this operand, or a tensor of which it is a view. */
static bool mark_suppliers(Trial *trial, solder_id operand)
{
    const solder_tensor *tensors = trial->group.scene.tensors;
    bool supplied = false;
    for (solder_id id = operand;; id = tensors[id].src[0]) {
        if (trial->marks[id] > trial->serial + COVERED &&
            supplies(trial, &tensors[id], &tensors[operand])) {
            trial->marks[id] = trial->serial + BOUND_AND_READ;
            supplied = true;
        }
        if (id == tensors[id].origin)
            return supplied;
    }
}

/* An optional operand that the rule does not bind is off its strict default, not miswired. */
static bool leave_to_domain(Trial *trial, solder_id node, solder_id operand)
{
    const solder_tensor *reader = &trial->group.scene.tensors[node];
    const uint32_t optional =
        solder_dialect_op(trial->group.scene.graph->dialect, reader->op)->optional;
    for (uint32_t i = 0; i < reader->src_count; i++)
        if (reader->src[i] == operand && !(optional >> i & 1U))
            return false;
    return trial->impossible = true;
}

static bool comes_from_outside(Trial *trial, solder_id node, solder_id operand)
{
    if (!mark_suppliers(trial, operand))
        return leave_to_domain(trial, node, operand);
    /* A skipped node that lies in place shows its base's value under a name of its own. */
    const solder_tensor *read = &trial->group.scene.tensors[operand];
    if (!is_rewritten(trial, read))
        return !trial_covers(trial, read->base);
    FOR_EACH_EDGE (edge, &trial->units->flow, node, BEFORE)
        if (edge->tensor == operand && trial_covers(trial, edge->node[BEFORE]))
            return false;
    return true;
}

/* A step that writes only some rows has a value of its own if the rest are its destination's, and
 * the group has just computed that. In memory it would be only those rows, so it is not stored.
 * The compiler checks that a value's inputs are read before it is stored, but does not count a
 * destination among them, so the group must be one command. */
static bool scatters_into_own_value(const Trial *trial, solder_id id, const solder_op_info *op)
{
    const solder_tensor *tensors = trial->group.scene.tensors, *step = &tensors[id];
    if (trial->commands.count - trial->first_command > 1)
        return false;
    for (uint32_t i = 0; i < trial->outs.count; i++)
        if (trial->outs.at[i].tensor->origin == id)
            return false;
    for (uint32_t i = 0; i < step->src_count; i++) {
        const bool is_destination = op->destination >> i & 1U && step->src[i] != SOLDER_NONE;
        if (!is_destination || tensors[step->src[i]].origin != step->base ||
            !trial_covers(trial, step->base))
            continue;
        FOR_EACH_EDGE (edge, &trial->units->flow, id, BEFORE)
            if (edge->tensor == LEFTOVERS && edge->node[BEFORE] != step->base)
                return false;
        return true;
    }
    return false;
}

static bool comes_from_its_step(const Trial *trial, solder_id node, solder_id operand)
{
    const solder_scene *scene = &trial->group.scene;
    const solder_tensor *read = &scene->tensors[operand];
    const solder_tensor *step = &scene->tensors[read->origin];
    if (!contains(trial, step, read))
        return false;
    if (!is_rewritten(trial, read))
        return true;
    const solder_op_info *op = solder_dialect_op(scene->graph->dialect, step->op);
    if (op->flags & SOLDER_OP_IS_PARTIAL && !scatters_into_own_value(trial, read->origin, op))
        return false;
    FOR_EACH_EDGE (edge, &trial->units->flow, node, BEFORE)
        if (edge->tensor == operand && edge->node[BEFORE] != read->origin)
            return false;
    return true;
}

/* The usual operand: a storage of its own with one value, so being covered or bound is enough. */
static inline bool is_plain(const solder_tensor *operand)
{
    return !(operand->flags & (SOLDER_VIEW | SOLDER_REWRITTEN));
}

static bool check_operands(Trial *trial, solder_id id)
{
    const solder_tensor *tensors = trial->group.scene.tensors;
    const solder_id *src = tensors[id].src;
    for (uint32_t reads = tensors[id].reads; reads; reads >>= 1, src++) {
        if (!(reads & 1U))
            continue;
        if (is_plain(&tensors[*src]) && trial->marks[*src] >= trial->serial) {
            if (!trial_covers(trial, *src))
                trial->marks[*src] = trial->serial + BOUND_AND_READ;
            continue;
        }
        const bool wired = trial_covers(trial, tensors[*src].origin)
                               ? comes_from_its_step(trial, id, *src)
                               : comes_from_outside(trial, id, *src);
        if (!wired)
            return trial_refuse(trial, SOLDER_GUARD_WIRING, id, *src);
    }
    return true;
}

/* For the report: the last covered node that has a tensor as an operand. */
static solder_id reader_of(const Trial *trial, solder_id tensor)
{
    for (size_t i = trial->size; i-- > 0;) {
        const solder_tensor *node = &trial->group.scene.tensors[trial->covers[i]];
        for (uint32_t operand = 0; operand < node->src_count; operand++)
            if (node->src[operand] == tensor)
                return trial->covers[i];
    }
    return trial->covers[trial->size - 1];
}

bool solder_guard_wiring(solder_group *group)
{
    Trial *trial = trial_of(group);
    Bound *const ins = trial->ins.at;
    Bound *const ins_end = ins + trial->ins.count;
    for (Bound *in = ins; in < ins_end; in++) {
        in->internal = trial_covers(trial, in->tensor->origin);
        if (!in->internal)
            trial->marks[in->id] = trial->serial + BOUND_IN;
    }
    for (size_t i = 0; i < trial->size; i++)
        if (!check_operands(trial, trial->covers[i]))
            return false;

    /* Nothing orders a binding that no covered node reads. */
    for (const Bound *in = ins; in < ins_end; in++)
        if (in->internal ? !stored_earlier(trial, in)
                         : trial->marks[in->id] != trial->serial + BOUND_AND_READ)
            return trial_refuse(trial, SOLDER_GUARD_WIRING, reader_of(trial, in->id), in->id);
    for (uint32_t i = 0; i < trial->outs.count; i++) {
        const Bound *out = &trial->outs.at[i];
        const solder_id step = out->tensor->origin;
        if (!trial_covers(trial, step) ||
            !contains(trial, &group->scene.tensors[step], out->tensor))
            return trial_refuse(trial, SOLDER_GUARD_WIRING, step, out->id);
    }
    return trial_pass(trial, SOLDER_GUARD_WIRING);
}
