/* Walks the graph in order. A unit takes its turn at its first node, unless it must wait for a
 * later one: then it is parked, and goes as soon as the last of those has gone. */
#include "runtime/plan/units.h"

enum { GONE = INT32_MAX };

typedef struct {
    OrderedUnit turn;
    uint32_t missing;
} Parked;

typedef struct {
    uint32_t parked;
    uint32_t next;
} Ticket;

typedef struct {
    Units *units;
    Sequence *sequence;
    uint32_t *progress;    /* by unit: the first of the tickets that wait for it, 0, or GONE */
    VECTOR(Parked) parked; /* in graph order */
    VECTOR(Ticket) tickets;
    IdVector users;
    VECTOR(uint32_t) ready; /* a heap of places in `parked` */
} Walk;

static bool push_ready(Walk *w, uint32_t parked)
{
    if (!PUSH(w->units->pool, &w->ready, parked))
        return false;
    uint32_t *heap = w->ready.at;
    uint32_t place = w->ready.count - 1;
    for (; place > 0 && heap[(place - 1) / 2] > parked; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = parked;
    return true;
}

static uint32_t pop_ready(Walk *w)
{
    uint32_t *heap = w->ready.at;
    const uint32_t first = heap[0];
    const uint32_t count = --w->ready.count;
    const uint32_t last = heap[count];
    uint32_t place = 0;
    for (uint32_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (last < heap[child])
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static inline bool note_wait(Walk *w, solder_id node, uint32_t *missing)
{
    Node *nodes = w->units->nodes;
    const solder_id unit = nodes[node].unit;
    if (nodes[unit].visit == w->units->visit)
        return true;
    nodes[unit].visit = w->units->visit;
    *missing += w->progress[unit] != GONE;
    return PUSH(w->units->pool, &w->sequence->waits, unit);
}

static bool note_address_waits(Walk *w, solder_id node, uint32_t *missing)
{
    int64_t unlimited = INT64_MAX;
    w->users.count = 0;
    if (!solder_placement_neighbors(w->units->placement, node, BEFORE, &w->users, &unlimited))
        return false;
    for (uint32_t i = 0; i < w->users.count; i++)
        if (!note_wait(w, w->users.at[i], missing))
            return false;
    return true;
}

static bool list_waits(Walk *w, OrderedUnit *turn, uint32_t *missing)
{
    Units *units = w->units;
    turn->waits.first = w->sequence->waits.count;
    units->nodes[turn->unit].visit = ++units->visit;
    for (solder_id id = turn->unit; id != SOLDER_NONE; id = units->nodes[id].next_member) {
        FOR_EACH_EDGE (edge, &units->flow, id, BEFORE)
            if (!note_wait(w, edge->node[BEFORE], missing))
                return false;
        if (units->placement && !note_address_waits(w, id, missing))
            return false;
    }
    turn->waits.count = w->sequence->waits.count - turn->waits.first;
    return true;
}

static bool park(Walk *w, OrderedUnit turn, uint32_t missing)
{
    for (uint32_t i = 0; i < turn.waits.count; i++) {
        uint32_t *awaited = &w->progress[w->sequence->waits.at[turn.waits.first + i]];
        if (*awaited == GONE)
            continue;
        if (!PUSH(w->units->pool, &w->tickets, (Ticket){w->parked.count, *awaited}))
            return false;
        *awaited = w->tickets.count - 1;
    }
    return PUSH(w->units->pool, &w->parked, (Parked){turn, missing});
}

/* Lets a unit go, and then all that this frees. */
static bool release(Walk *w, OrderedUnit turn)
{
    for (;; turn = w->parked.at[pop_ready(w)].turn) {
        w->sequence->turns.at[w->sequence->turns.count++] = turn;
        for (uint32_t i = w->progress[turn.unit]; i; i = w->tickets.at[i].next) {
            const uint32_t parked = w->tickets.at[i].parked;
            if (--w->parked.at[parked].missing == 0 && !push_ready(w, parked))
                return false;
        }
        w->progress[turn.unit] = GONE;
        if (w->ready.count == 0)
            return true;
    }
}

static bool walk(Walk *w)
{
    const IdVector computing = w->units->computing;
    for (uint32_t i = 0; i < computing.count; i++) {
        OrderedUnit turn = {.unit = computing.at[i]};
        uint32_t missing = 0;
        if (w->units->nodes[turn.unit].unit != turn.unit)
            continue;
        if (!list_waits(w, &turn, &missing) ||
            !(missing ? park(w, turn, missing) : release(w, turn)))
            return false;
    }
    return true;
}

bool solder_sequence(Units *units, Sequence *sequence)
{
    Pool *pool = units->pool;
    Walk w = {.units = units, .sequence = sequence};
    sequence->turns.count = sequence->waits.count = 0;
    w.progress = solder_pool_zeroed(pool, units->graph->tensors.count, sizeof *w.progress);
    const bool walked = w.progress && RESERVE(pool, &sequence->turns, units->computing.count) &&
                        RESERVE(pool, &sequence->waits, units->flow.edges.count) &&
                        PUSH(pool, &w.tickets, (Ticket){0}) && walk(&w);
    solder_pool_free(pool, w.progress);
    solder_pool_free(pool, w.parked.at);
    solder_pool_free(pool, w.tickets.at);
    solder_pool_free(pool, w.ready.at);
    solder_pool_free(pool, w.users.at);
    return walked;
}
