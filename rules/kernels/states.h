/* Recurrent states that go from a table to a cache with no copy between, though the two may overlap
 * in any way. A state is `units` independent parts, such as heads, which the blocks share out. */
#ifndef RULES_KERNELS_STATES_H
#define RULES_KERNELS_STATES_H

#include "rules/kernels/task.h"

/* Takes some units of a sequence's state through its tokens. `old` and `next` point at the first of
 * them, and are either the same or disjoint. */
typedef void Advance(const void *context, Span units, int64_t sequence, const float *old,
                     float *next);

typedef struct {
    const solder_window *table; /* contiguous states */
    const solder_window *ids; /* each sequence's state in the table; NULL for one each, in order */
    const solder_window *cache; /* contiguous: the next state of each sequence */
    int64_t sequences, units, unit_floats;
    Advance *advance;
    const void *context;
} States;

/* For a block's share of the units. Returns 0, or an error code. */
int states_run(const States *states, Span share);

#endif
