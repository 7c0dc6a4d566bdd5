/* The ordering guard. Labels keep the units in a valid order, so a path that leaves the group and
 * comes back lies between the labels of its first and last node. Searching that stretch from either
 * end settles it; both are tried in turn with a doubling allowance, and what the cheaper search
 * found steps aside when the group is accepted. */
#include "runtime/plan/trial.h"

/* In edges followed. The selector opens the budget in proportion to the graph. */
enum { FIRST_ALLOWANCE = 64, BUDGET_PER_TRIAL = 256 };

typedef enum { CLEAR, CYCLE, UNFINISHED, EXHAUSTED } Finding;

static bool binds_storage(const Bounds *bounds, solder_id storage)
{
    for (uint32_t i = 0; i < bounds->count; i++)
        if (bounds->at[i].tensor->base == storage)
            return true;
    return false;
}

static bool is_fused_away(const Trial *trial, solder_id storage)
{
    const Placement *placement = trial->units->placement;
    if (binds_storage(&trial->outs, storage) || binds_storage(&trial->ins, storage))
        return false;
    for (uint32_t i = placement->storages[storage].users; i; i = placement->users.at[i].next)
        if (!trial_covers(trial, placement->users.at[i].node))
            return false;
    return true;
}

static bool free_addresses(Trial *trial)
{
    for (size_t i = 0; i < trial->size; i++) {
        const solder_id node = trial->covers[i];
        if (trial->group.scene.tensors[node].base != node || !is_fused_away(trial, node))
            continue;
        if (!PUSH(trial->units->pool, &trial->move.fused_away, node))
            return false;
        trial->units->placement->storages[node].fused_away = true;
    }
    return true;
}

/* Appends the nodes that must run directly on one side of a node, some maybe twice, and maybe
 * itself. The allowance and the result are those of solder_placement_neighbors(). */
static bool neighbors(Units *units, solder_id node, Side side, IdVector *found, int64_t *allowance)
{
    FOR_EACH_EDGE (edge, &units->flow, node, side) {
        if (--*allowance < 0)
            return true;
        if (edge->node[side] != THE_WORLD && !PUSH(units->pool, found, edge->node[side]))
            return false;
    }
    return !units->placement ||
           solder_placement_neighbors(units->placement, node, side, found, allowance);
}

/* With labels negated, searching AFTER is the same as searching BEFORE. */
static int64_t oriented(Side side, int64_t label)
{
    return side == BEFORE ? label : -label;
}

/* Puts the group's outside neighbors on the stack. */
static bool start_search(Trial *trial, int64_t *allowance)
{
    Move *move = &trial->move;
    move->stack.count = move->moved.count = 0;
    move->bound = INT64_MAX;
    for (size_t i = 0; i < trial->size; i++) {
        const int64_t label = oriented(move->side, trial->units->nodes[trial->covers[i]].label);
        move->bound = label < move->bound ? label : move->bound;
        if (!neighbors(trial->units, trial->covers[i], move->side, &move->stack, allowance))
            return false;
    }
    move->floor = move->bound - LABEL_SPACING;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < move->stack.count; i++)
        if (!trial_covers(trial, move->stack.at[i]))
            move->stack.at[kept++] = move->stack.at[i];
    move->stack.count = kept;
    return true;
}

/* The complement of its id stays on the stack until all that lies beyond the unit is done. */
static bool enter(Trial *trial, solder_id unit, int64_t *allowance)
{
    Units *units = trial->units;
    Move *move = &trial->move;
    const int64_t label = oriented(move->side, units->nodes[unit].label);
    if (label < move->bound) {
        move->floor = label > move->floor ? label : move->floor;
        return true;
    }
    if (units->nodes[unit].visit == units->visit)
        return true;
    units->nodes[unit].visit = units->visit;
    if (!PUSH(units->pool, &move->stack, ~unit))
        return false;
    for (solder_id id = unit; id != SOLDER_NONE; id = units->nodes[id].next_member)
        if (!neighbors(units, id, move->side, &move->stack, allowance))
            return false;
    return true;
}

static Finding search(Trial *trial, int64_t *allowance)
{
    Move *move = &trial->move;
    trial->units->visit++;
    if (!start_search(trial, allowance))
        return EXHAUSTED;
    while (move->stack.count > 0 && *allowance >= 0) {
        const solder_id id = move->stack.at[move->stack.count - 1];
        if (id >= 0 && trial_covers(trial, id))
            return CYCLE;
        move->stack.count--;
        if (id < 0 ? !PUSH(trial->units->pool, &move->moved, ~id)
                   : !enter(trial, trial->units->nodes[id].unit, allowance))
            return EXHAUSTED;
    }
    return *allowance < 0 ? UNFINISHED : CLEAR;
}

static Finding search_both_ways(Trial *trial)
{
    Move *move = &trial->move;
    Finding finding = UNFINISHED;
    move->budget = (move->budget > 0 ? move->budget : 0) + BUDGET_PER_TRIAL;
    for (int round = 0; finding == UNFINISHED && move->budget > 0; round++) {
        const int64_t granted = (int64_t)FIRST_ALLOWANCE << round / 2;
        int64_t allowance = granted;
        move->side = round % 2 ? AFTER : BEFORE;
        finding = search(trial, &allowance);
        move->budget -= granted - allowance;
    }
    return finding;
}

/* The usual case: all that the group needs is there before its first node. */
static bool needs_no_move(Trial *trial)
{
    const Node *nodes = trial->units->nodes;
    const Flow *flow = &trial->units->flow;
    int64_t first = INT64_MAX;
    int64_t ready = INT64_MIN;
    int allowance = BUDGET_PER_TRIAL;
    for (const solder_id *id = trial->covers, *end = id + trial->size; id < end; id++) {
        first = nodes[*id].label < first ? nodes[*id].label : first;
        FOR_EACH_EDGE (edge, flow, *id, BEFORE) {
            if (trial_covers(trial, edge->node[BEFORE]))
                continue;
            if (--allowance < 0)
                return false;
            const int64_t label = nodes[nodes[edge->node[BEFORE]].unit].label;
            ready = label > ready ? label : ready;
        }
    }
    trial->move.side = BEFORE;
    trial->move.bound = first;
    trial->move.moved.count = 0;
    return ready < first;
}

/* The covered node that directly follows a unit. */
static solder_id member_after(Trial *trial, solder_id unit)
{
    IdVector *found = &trial->move.stack;
    for (size_t i = 0; i < trial->size; i++) {
        int64_t allowance = BUDGET_PER_TRIAL;
        found->count = 0;
        if (!neighbors(trial->units, trial->covers[i], BEFORE, found, &allowance))
            trial->out_of_memory = true;
        for (uint32_t k = 0; k < found->count; k++)
            if (trial->units->nodes[found->at[k]].unit == unit)
                return trial->covers[i];
    }
    return trial->covers[trial->size - 1];
}

/* The units still open on the stack are the cycle. */
static bool refuse_cycle(Trial *trial)
{
    Move *move = &trial->move;
    move->cycle.count = 0;
    if (!RESERVE(trial->units->pool, &move->cycle, move->stack.count)) {
        trial->out_of_memory = true;
        return false;
    }
    solder_id last = SOLDER_NONE;
    for (uint32_t i = 0; i < move->stack.count; i++) {
        const solder_id id = move->stack.at[move->side == AFTER ? i : move->stack.count - 1 - i];
        if (id < 0)
            last = move->cycle.at[move->cycle.count++] = ~id;
    }
    return trial_refuse(trial, SOLDER_GUARD_ORDERING, member_after(trial, last), last);
}

static int64_t step_of(const Move *move)
{
    return move->moved.count ? (move->bound - move->floor) / (move->moved.count + 1) : 1;
}

/* Where the labels have run out, accepting the group means dealing them all again. */
static bool can_afford_move(Trial *trial)
{
    if (step_of(&trial->move) == 0)
        trial->move.budget -= trial->units->flow.edges.count;
    return step_of(&trial->move) > 0 || trial->move.budget >= 0;
}

bool solder_guard_ordering(solder_group *group)
{
    Trial *trial = trial_of(group);
    if (!trial->units->placement && needs_no_move(trial))
        return trial_pass(trial, SOLDER_GUARD_ORDERING);
    const bool ready = !trial->units->placement || free_addresses(trial);
    const Finding finding = ready ? search_both_ways(trial) : EXHAUSTED;
    if (finding == CLEAR && can_afford_move(trial))
        return trial_pass(trial, SOLDER_GUARD_ORDERING);
#ifndef SOLDER_WITHOUT_OBSERVERS
    if (finding == CYCLE)
        return refuse_cycle(trial);
#endif
    trial->out_of_memory |= finding == EXHAUSTED;
    trial_refuse(trial, SOLDER_GUARD_ORDERING, trial->covers[trial->size - 1], SOLDER_NONE);
    trial->refusal.over_budget = finding != CYCLE;
    return false;
}

static bool relabel(Units *units)
{
    Sequence sequence = {0};
    if (!solder_sequence(units, &sequence))
        return false;
    for (uint32_t i = 0; i < sequence.turns.count; i++)
        units->nodes[sequence.turns.at[i].unit].label = i * LABEL_SPACING;
    solder_pool_free(units->pool, sequence.turns.at);
    solder_pool_free(units->pool, sequence.waits.at);
    return true;
}

bool solder_ordering_commit(Trial *trial, int32_t group)
{
    Move *move = &trial->move;
    const int64_t step = step_of(move);
    move->fused_away.count = 0;
    solder_units_contract(trial->units, trial->covers, trial->size, group,
                          oriented(move->side, move->bound));
    for (uint32_t i = 0; i < move->moved.count; i++)
        trial->units->nodes[move->moved.at[i]].label =
            oriented(move->side, move->floor + step * (i + 1));
    return step > 0 || relabel(trial->units);
}

void solder_ordering_withdraw(Trial *trial)
{
    IdVector *fused_away = &trial->move.fused_away;
    while (fused_away->count > 0)
        trial->units->placement->storages[fused_away->at[--fused_away->count]].fused_away = false;
}
