#include "runtime/sched/footprint.h"

#include <stdlib.h>

bool solder_footprint_add(Footprint *footprint, Pool *pool, const void *data, size_t bytes,
                          bool writes)
{
    const Span span = {(uintptr_t)data, (uintptr_t)data + bytes};
    return bytes == 0 || (PUSH(pool, &footprint->used, span) &&
                          (!writes || PUSH(pool, &footprint->written, span)));
}

static int by_address(const void *left, const void *right)
{
    const Span *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Leaves the spans ascending and apart. */
static void merge(Spans *spans)
{
    if (spans->count == 0)
        return;
    qsort(spans->at, spans->count, sizeof *spans->at, by_address);
    uint32_t last = 0;
    for (uint32_t i = 1; i < spans->count; i++) {
        if (spans->at[i].first > spans->at[last].end)
            spans->at[++last] = spans->at[i];
        else if (spans->at[i].end > spans->at[last].end)
            spans->at[last].end = spans->at[i].end;
    }
    spans->count = last + 1;
}

void solder_footprint_finish(Footprint *footprint)
{
    merge(&footprint->used);
    merge(&footprint->written);
}

static bool intersect(const Spans *a, const Spans *b)
{
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->at[i].end <= b->at[j].first)
            i++;
        else if (b->at[j].end <= a->at[i].first)
            j++;
        else
            return true;
    }
    return false;
}

bool solder_footprints_conflict(const Footprint *a, const Footprint *b)
{
    return intersect(&a->written, &b->used) || intersect(&a->used, &b->written);
}
