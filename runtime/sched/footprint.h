/* The memory that a program touches, by address: what orders two streamed programs. */
#ifndef SOLDER_SCHED_FOOTPRINT_H
#define SOLDER_SCHED_FOOTPRINT_H

#include "runtime/base/pool.h"

typedef struct {
    uintptr_t first, end;
} Span;

typedef VECTOR(Span) Spans;

/* All zeros is an empty one. */
typedef struct {
    Spans used; /* read or written */
    Spans written;
} Footprint;

/* False if memory runs out. */
bool solder_footprint_add(Footprint *footprint, Pool *pool, const void *data, size_t bytes,
                          bool writes);

/* Call after the last addition. */
void solder_footprint_finish(Footprint *footprint);

/* Whether one writes a byte that the other uses. */
bool solder_footprints_conflict(const Footprint *a, const Footprint *b);

#endif
