#include "rules/kernels/states.h"

#include "rules/kernels/types.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int64_t state_floats(const States *states)
{
    return states->units * states->unit_floats;
}

static int64_t id_of(const States *states, int64_t sequence)
{
    return states->ids ? index_at(states->ids, sequence, 0, 0) : sequence;
}

static const float *old_state(const States *states, int64_t sequence)
{
    return (const float *)states->table->data + id_of(states, sequence) * state_floats(states);
}

static float *next_state(const States *states, int64_t sequence)
{
    return (float *)states->cache->data + sequence * state_floats(states);
}

static bool ids_are_valid(const States *states)
{
    const int64_t known = window_count(states->table) / state_floats(states);
    for (int64_t sequence = 0; sequence < states->sequences; sequence++)
        if (id_of(states, sequence) < 0 || id_of(states, sequence) >= known)
            return false;
    return true;
}

/* Whether some state would be overwritten other than by its own successor, element for element. */
static bool is_entangled(const States *states)
{
    const uintptr_t first = (uintptr_t)next_state(states, 0);
    const uintptr_t end = (uintptr_t)next_state(states, states->sequences);
    for (int64_t sequence = 0; sequence < states->sequences; sequence++) {
        const float *old = old_state(states, sequence);
        if (old != next_state(states, sequence) && (uintptr_t)old < end &&
            (uintptr_t)(old + state_floats(states)) > first)
            return true;
    }
    return false;
}

/* If the table and the cache are a whole number of states apart, only the same units can collide.
 * Otherwise any may, and the first block takes them all. */
Span states_share(const States *states, size_t block, size_t blocks)
{
    const int64_t apart = (intptr_t)states->cache->data - (intptr_t)states->table->data;
    const bool in_step = apart % (state_floats(states) * (int64_t)sizeof(float)) == 0;
    return share_of(states->units, states->granule, block,
                    in_step || !is_entangled(states) ? blocks : 1);
}

/* Sequences have swapped or shared their states, so the block saves its part of each. */
static int run_from_copies(const States *states, Span units)
{
    const int64_t skipped = units.first * states->unit_floats;
    const int64_t count = (units.end - units.first) * states->unit_floats;
    float *copies = malloc((size_t)(count * states->sequences) * sizeof *copies);
    if (!copies)
        return ENOMEM;
    for (int64_t i = 0; i < states->sequences; i++)
        memcpy(copies + i * count, old_state(states, i) + skipped, (size_t)count * sizeof *copies);
    for (int64_t i = 0; i < states->sequences; i++)
        states->advance(states->context, units, i, copies + i * count,
                        next_state(states, i) + skipped);
    free(copies);
    return 0;
}

int states_run(const States *states, size_t block, size_t blocks)
{
    if (!ids_are_valid(states))
        return ERANGE;
    const Span units = states_share(states, block, blocks);
    if (units.first == units.end)
        return 0;
    if (is_entangled(states))
        return run_from_copies(states, units);

    const int64_t skipped = units.first * states->unit_floats;
    for (int64_t i = 0; i < states->sequences; i++)
        states->advance(states->context, units, i, old_state(states, i) + skipped,
                        next_state(states, i) + skipped);
    return 0;
}
