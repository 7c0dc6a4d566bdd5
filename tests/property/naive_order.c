/* The ordering guard, asked of every pair of nodes. */
#include "tests/property/naive.h"

typedef struct {
    solder_id storage;
    Cells span;
    bool writes;
} Access;

typedef struct {
    int count;
    Access at[MAX_OPERANDS + 1];
} Accesses;

typedef struct {
    const Selection *selection;
    solder_id start;
    Accesses accesses[MAX_TENSORS];
    bool reached[MAX_TENSORS];
} Walk;

static void list_accesses(const Graph *graph, const Tensor *node, Accesses *list)
{
    list->count = 0;
    if (node->computes)
        list->at[list->count++] = (Access){node->base, node->span, true};
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->reads & BIT(i))
            list->at[list->count++] = (Access){graph->at[node->src[i]].base,
                                               graph->at[node->src[i]].span, node->writes & BIT(i)};
}

/* Whether one storage takes over addresses of another. Leaves come first. */
static bool succeeds(const Selection *s, solder_id fresh, solder_id old)
{
    const Tensor *a = &s->graph->at[old], *b = &s->graph->at[fresh];
    return s->placed && a->buffer == b->buffer && a->address < b->address + b->padded_bytes &&
           b->address < a->address + a->padded_bytes && !s->fused_away[old] &&
           !s->fused_away[fresh];
}

static bool conflict(const Walk *w, solder_id earlier, solder_id later)
{
    const Accesses *first = &w->accesses[earlier], *second = &w->accesses[later];
    for (const Access *a = first->at; a < first->at + first->count; a++)
        for (const Access *b = second->at; b < second->at + second->count; b++)
            if (a->storage == b->storage ? a->span & b->span && (a->writes || b->writes)
                                         : succeeds(w->selection, b->storage, a->storage))
                return true;
    return false;
}

static solder_id unit_of(const Walk *w, solder_id node)
{
    return w->selection->unit[node] == NONE ? node : w->selection->unit[node];
}

static bool leads_back(Walk *w, solder_id unit)
{
    const int count = w->selection->graph->count;
    w->reached[unit] = unit != w->start;
    for (solder_id member = unit; member < count; member++) {
        for (solder_id later = member + 1; later < count && unit_of(w, member) == unit; later++) {
            const solder_id next = unit_of(w, later);
            if (next != unit && !w->reached[next] && conflict(w, member, later) &&
                (next == w->start || leads_back(w, next)))
                return true;
        }
    }
    return false;
}

bool naive_has_cycle(const Selection *selection, solder_id unit)
{
    Walk walk;
    walk.selection = selection;
    walk.start = unit;
    for (solder_id id = 0; id < selection->graph->count; id++) {
        list_accesses(selection->graph, &selection->graph->at[id], &walk.accesses[id]);
        walk.reached[id] = false;
    }
    return leads_back(&walk, unit);
}
