/* A first-fit allocator. Weights and caches have buffer 1; inputs and nodes share buffer 0. */
#include "tests/property/graph.h"

enum { FOREVER = MAX_TENSORS, ALIGNMENT = 4, PADDING = 16 };

typedef struct {
    Graph *graph;
    Random random;
    int last_use[MAX_TENSORS];
    solder_id held[MAX_TENSORS];
    int held_count;
} Allocator;

static void find_last_uses(Allocator *a)
{
    const Tensor *t = a->graph->at;
    for (solder_id id = 0; id < a->graph->count; id++) {
        a->last_use[id] = id;
        a->last_use[t[id].base] = id;
        for (int i = 0; i < MAX_OPERANDS; i++)
            if (t[id].src[i] != NONE)
                a->last_use[t[t[id].src[i]].base] = id;
    }
    for (solder_id id = 0; id < a->graph->count; id++)
        if (t[id].flags & SOLDER_OUTPUT || (t[id].op == LEAF && (t[id].buffer || t[id].rewritten)))
            a->last_use[t[id].base] = FOREVER;
}

static void release_before(Allocator *a, int time)
{
    for (int i = a->held_count; i-- > 0;)
        if (a->last_use[a->held[i]] < time)
            a->held[i] = a->held[--a->held_count];
}

static void allocate(Allocator *a, solder_id id)
{
    Tensor *fresh = &a->graph->at[id];
    const int64_t unit = chance(&a->random, 15) ? PADDING : ALIGNMENT;
    fresh->padded_bytes = (window_bytes(&fresh->window) + unit - 1) / unit * unit;
    fresh->address = 0;
    for (int i = 0; i < a->held_count; i++) {
        const Tensor *held = &a->graph->at[a->held[i]];
        const int64_t end = held->address + held->padded_bytes;
        if (held->buffer == fresh->buffer && fresh->address < end &&
            held->address < fresh->address + fresh->padded_bytes) {
            fresh->address = end;
            i = -1;
        }
    }
    a->held[a->held_count++] = id;
}

void graph_place(Graph *graph, Random random)
{
    Allocator a = {.graph = graph, .random = random};
    for (solder_id id = 0; id < graph->count; id++)
        graph->at[id].buffer = graph->at[id].op == LEAF && !(graph->at[id].flags & SOLDER_INPUT);
    find_last_uses(&a);
    for (solder_id id = 0; id < graph->count; id++)
        if (graph->at[id].op == LEAF)
            allocate(&a, id);

    const int eagerness = below(&a.random, 100);
    for (solder_id id = 0; id < graph->count; id++) {
        if (graph->at[id].op == LEAF || graph->at[id].base != id)
            continue;
        /* A node may take the bytes of an operand that it is the last to read. */
        if (chance(&a.random, eagerness))
            release_before(&a, id + (graph->at[id].computes && chance(&a.random, 50)));
        allocate(&a, id);
    }
}
