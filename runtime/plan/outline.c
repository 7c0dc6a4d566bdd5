/* Addresses make a guard refuse a group when one is reused between its first node and its last. So
 * the storages that are used in that span last to its end, but for the group's own intermediates.
 */
#include "runtime/plan/outline.h"

#include "runtime/base/error.h"
#include "runtime/plan/select.h"

enum {
    LONGEST_SPAN = 64,   /* in nodes that compute. A match that lies further apart holds nothing */
    MOST_WAVES_AHEAD = 8 /* a unit runs no sooner, since its result then takes memory for longer */
};

/* Places are in the order, and count from 1. */
typedef struct {
    uint32_t place;                           /* of a node */
    uint32_t match;                           /* the last that had this node */
    uint32_t follows;                         /* the last that it depends on from outside */
    uint32_t first_use, last_use, held_until; /* of a storage; 0 if there is none */
} Lifetime;

typedef struct {
    Outline *outline;
    Pool *pool;
    Units units;
    Selection selection;
    Sequence sequence;
    uint32_t *waves;     /* by unit, if the order is in waves */
    Lifetime *lifetimes; /* by tensor */
    uint32_t match;      /* counts those whose spans have been held */
} Outliner;

/* A wave is units of which none waits for another. Returns the last. */
static uint32_t number_waves(const Outliner *o)
{
    const Sequence *sequence = &o->sequence;
    uint32_t last = 0;
    for (uint32_t i = 0; i < sequence->turns.count; i++) {
        const OrderedUnit *turn = &sequence->turns.at[i];
        uint32_t wave = last > MOST_WAVES_AHEAD ? last - MOST_WAVES_AHEAD : 0;
        for (uint32_t k = 0; k < turn->waits.count; k++) {
            const uint32_t awaited = o->waves[sequence->waits.at[turn->waits.first + k]];
            wave = awaited >= wave ? awaited + 1 : wave;
        }
        o->waves[turn->unit] = wave;
        last = wave > last ? wave : last;
    }
    return last;
}

/* A stable counting sort. */
static bool sort_by_wave(Outliner *o)
{
    const uint32_t count = o->sequence.turns.count;
    const OrderedUnit *turns = o->sequence.turns.at;
    OrderedUnit *sorted = solder_pool_alloc(o->pool, count, sizeof *sorted);
    uint32_t *starts = solder_pool_zeroed(o->pool, (size_t)count + 2, sizeof *starts);
    o->waves = solder_pool_alloc(o->pool, o->units.graph->tensors.count, sizeof *o->waves);
    if (!sorted || !starts || !o->waves)
        return false;
    const uint32_t last = number_waves(o);
    for (uint32_t i = 0; i < count; i++)
        starts[o->waves[turns[i].unit] + 1]++;
    for (uint32_t wave = 0; wave < last; wave++)
        starts[wave + 1] += starts[wave];
    for (uint32_t i = 0; i < count; i++)
        sorted[starts[o->waves[turns[i].unit]]++] = turns[i];
    o->sequence.turns.at = sorted;
    return true;
}

static bool put_in_order(Outliner *o, OutlineOrder order)
{
    IdVector *nodes = &o->outline->order;
    if (order == AS_LISTED) {
        *nodes = o->units.computing;
        return true;
    }
    if (!solder_sequence(&o->units, &o->sequence) || (order == IN_WAVES && !sort_by_wave(o)) ||
        !RESERVE(o->pool, nodes, o->units.computing.count))
        return false;
    for (uint32_t i = 0; i < o->sequence.turns.count; i++)
        for (solder_id id = o->sequence.turns.at[i].unit; id != SOLDER_NONE;
             id = o->units.nodes[id].next_member)
            nodes->at[nodes->count++] = id;
    return true;
}

static bool list_groups(const Outliner *o)
{
    const Node *nodes = o->units.nodes;
    Outline *outline = o->outline;
    for (uint32_t i = 0; i < outline->order.count; i++) {
        const solder_id first = outline->order.at[i];
        if (nodes[first].unit != first || nodes[first].group == SOLDER_NONE)
            continue;
        OutlineGroup group = {o->selection.accepted.at[nodes[first].group].rule, first, first};
        while (nodes[group.last].next_member != SOLDER_NONE)
            group.last = nodes[group.last].next_member;
        if (!PUSH(o->pool, &outline->groups, group))
            return false;
    }
    return true;
}

/* ---- Lifetimes ---- */

/* A cast names itself as its destination, which is no use. */
static void find_uses(const Outliner *o)
{
    const solder_tensor *tensors = o->units.graph->tensors.at;
    for (uint32_t place = 1; place <= o->outline->order.count; place++) {
        const solder_id id = o->outline->order.at[place - 1];
        o->lifetimes[id].place = place;
        for (const solder_id *src = tensors[id].src, *end = src + tensors[id].src_count; src < end;
             src++) {
            if (*src == SOLDER_NONE || *src == id)
                continue;
            Lifetime *storage = &o->lifetimes[tensors[*src].base];
            storage->first_use = storage->first_use ? storage->first_use : place;
            storage->last_use = place;
        }
    }
}

/* Those that the node is the last to use, but for a match's own intermediates. */
static inline void hold_operands(const Outliner *o, uint32_t place, uint32_t until)
{
    const solder_tensor *tensors = o->units.graph->tensors.at;
    const solder_id id = o->outline->order.at[place - 1];
    const bool is_member = o->lifetimes[id].match == o->match;
    for (const solder_id *src = tensors[id].src, *end = src + tensors[id].src_count; src < end;
         src++) {
        if (*src == SOLDER_NONE)
            continue;
        Lifetime *storage = &o->lifetimes[tensors[*src].base];
        const bool is_intermediate =
            is_member && storage->match == o->match && storage->first_use == place;
        if (storage->last_use == place && !is_intermediate && storage->held_until < until)
            storage->held_until = until;
    }
}

static void hold_span(const Outliner *o, uint32_t first, uint32_t last)
{
    for (uint32_t place = first; place <= last; place++)
        hold_operands(o, place, last);
}

/* Whether a value leaves the match and comes back into it, which the ordering guard refuses at any
 * size. Storages that are rewritten do not count, since sizes decide which bytes of them are read.
 */
static bool makes_a_cycle(const Outliner *o, uint32_t first, uint32_t last)
{
    const solder_tensor *tensors = o->units.graph->tensors.at;
    for (uint32_t place = first + 1; place <= last; place++) {
        const solder_id id = o->outline->order.at[place - 1];
        Lifetime *node = &o->lifetimes[id];
        FOR_EACH_EDGE (edge, &o->units.flow, id, BEFORE) {
            const Lifetime *source = &o->lifetimes[edge->node[BEFORE]];
            if (edge->tensor < 0 || tensors[tensors[edge->tensor].base].flags & SOLDER_REWRITTEN)
                continue;
            if (node->match == o->match && source->follows == o->match)
                return true;
            if (node->match != o->match &&
                (source->match == o->match || source->follows == o->match))
                node->follows = o->match;
        }
    }
    return false;
}

/* Those that lost count too, since at some size they may be the ones that fire. They hold only what
 * their own nodes use: the nodes between would cost much memory, for very few fusions. */
static void hold_matches(Outliner *o)
{
    const solder_id *tried = o->selection.tried.at;
    for (uint32_t start = 0, end = 0; start < o->selection.tried.count; start = ++end) {
        uint32_t first = UINT32_MAX, last = 0;
        for (o->match++; tried[end] >= 0; end++) {
            Lifetime *node = &o->lifetimes[tried[end]];
            node->match = o->match;
            first = node->place < first ? node->place : first;
            last = node->place > last ? node->place : last;
        }
        const bool has_gaps = last - first >= end - start;
        if (last - first >= LONGEST_SPAN || (has_gaps && makes_a_cycle(o, first, last)))
            continue;
        if (tried[end] == WAS_FREE)
            hold_span(o, first, last);
        else
            for (uint32_t i = start; i < end; i++)
                hold_operands(o, o->lifetimes[tried[i]].place, last);
    }
}

/* An address that is reused within a wave would need a barrier. */
static void hold_waves(Outliner *o)
{
    const IdVector *order = &o->outline->order;
    const Node *nodes = o->units.nodes;
    o->match++;
    for (uint32_t first = 0, end = 0; first < order->count; first = end) {
        const uint32_t wave = o->waves[nodes[order->at[first]].unit];
        while (end < order->count && o->waves[nodes[order->at[end]].unit] == wave)
            end++;
        if (nodes[order->at[first]].unit != nodes[order->at[end - 1]].unit &&
            end - first <= LONGEST_SPAN)
            hold_span(o, first + 1, end);
    }
}

/* A counting sort. */
static bool list_holds(const Outliner *o)
{
    Outline *outline = o->outline;
    const solder_id count = (solder_id)o->units.graph->tensors.count;
    uint32_t *starts = solder_pool_zeroed(o->pool, outline->order.count + 1U, sizeof *starts);
    if (!starts)
        return false;
    for (solder_id id = 0; id < count; id++)
        starts[o->lifetimes[id].held_until]++;
    starts[0] = 0;
    for (uint32_t place = 0; place < outline->order.count; place++)
        starts[place + 1] += starts[place];
    if (!RESERVE(o->pool, &outline->holds, starts[outline->order.count]))
        return false;
    outline->holds.count = starts[outline->order.count];
    for (solder_id id = 0; id < count; id++) {
        const uint32_t until = o->lifetimes[id].held_until;
        if (until > 0)
            outline->holds.at[starts[until - 1]++] = (Hold){id, outline->order.at[until - 1]};
    }
    return true;
}

static bool find_holds(Outliner *o)
{
    o->lifetimes = solder_pool_zeroed(o->pool, o->units.graph->tensors.count, sizeof(Lifetime));
    if (!o->lifetimes)
        return false;
    find_uses(o);
    hold_matches(o);
    if (o->waves)
        hold_waves(o);
    return list_holds(o);
}

solder_status solder_outline(Outline *outline, Pool *pool, const solder_planner *planner,
                             const solder_graph *graph, const solder_plan_options *options,
                             OutlineOrder order, solder_error *error)
{
    const solder_plan_options unobserved = {
        .limited = options->limited, .limit = options->limit, .host = options->host};
    solder_plan no_plan = {.graph = graph};
    Outliner o = {.outline = outline, .pool = pool};
    *outline = (Outline){0};
    solder_status status = solder_units_create(&o.units, pool, graph, false, error);
    if (status == SOLDER_OK)
        status = solder_select(&o.selection, &o.units, &no_plan, planner, &unobserved, TO_OUTLINE,
                               error);
    if (status == SOLDER_OK && !(put_in_order(&o, order) && list_groups(&o) && find_holds(&o)))
        return solder_fail_memory(error);
    return status;
}
