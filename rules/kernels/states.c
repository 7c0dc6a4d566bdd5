#include "rules/kernels/states.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int64_t state_floats(const States *states)
{
    return states->units * states->unit_floats;
}

static int64_t id_of(const States *states, int64_t sequence)
{
    return states->ids ? ((const int32_t *)states->ids->data)[sequence] : sequence;
}

static const float *old_state(const States *states, int64_t sequence)
{
    return (const float *)states->table->data + id_of(states, sequence) * state_floats(states);
}

static float *next_state(const States *states, int64_t sequence)
{
    return (float *)states->cache->data + sequence * state_floats(states);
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

/* Where sequences have swapped or shared their states, the block first saves its part of each. */
static int advance_all(const States *states, Span units, bool saves)
{
    const int64_t skipped = units.first * states->unit_floats;
    const int64_t count = (units.end - units.first) * states->unit_floats;
    float *copies = saves ? malloc((size_t)(count * states->sequences) * sizeof *copies) : NULL;
    if (saves && !copies)
        return ENOMEM;
    for (int64_t i = 0; saves && i < states->sequences; i++)
        memcpy(copies + i * count, old_state(states, i) + skipped, (size_t)count * sizeof *copies);
    for (int64_t i = 0; i < states->sequences; i++)
        states->advance(states->context, units, i,
                        saves ? copies + i * count : old_state(states, i) + skipped,
                        next_state(states, i) + skipped);
    free(copies);
    return 0;
}

/* If the table and the cache are a whole number of states apart, only the same units can collide.
 * Otherwise any may, and the block that has the first takes them all. */
int states_run(const States *states, Span share)
{
    if (share.first == share.end)
        return 0;
    const int64_t known = window_count(states->table) / state_floats(states);
    for (int64_t sequence = 0; sequence < states->sequences; sequence++)
        if (id_of(states, sequence) < 0 || id_of(states, sequence) >= known)
            return ERANGE;
    const int64_t apart = (intptr_t)states->cache->data - (intptr_t)states->table->data;
    const bool entangled = is_entangled(states);
    if (!entangled || apart % (state_floats(states) * (int64_t)sizeof(float)) == 0)
        return advance_all(states, share, entangled);
    return share.first == 0 ? advance_all(states, (Span){0, states->units}, true) : 0;
}
