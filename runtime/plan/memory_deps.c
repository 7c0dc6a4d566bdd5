/* Merges the deps of reuse into a plan's. Most are implied by others, and each one kept costs time
 * in every run, so those that a path among the last thousand commands implies are left out. */
#include "runtime/plan/memory.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, WORDS = 16, HORIZON = WORDS * WORD_BITS };

/* A command's ancestors among the HORIZON commands that end with its own word. Word w of the whole
 * plan is at w % WORDS. */
typedef struct {
    uint64_t words[WORDS];
} Ancestors;

typedef struct {
    Pool *pool;
    const solder_plan *plan;
    const ReuseOrder *order;
    Ancestors *ancestors; /* command c's are at c % HORIZON */
    VECTOR(uint32_t) candidates;
    VECTOR(uint32_t) merged;
    Range *ranges; /* in `merged`, for each command */
} Merger;

static int ascending(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool list_candidates(Merger *m, uint32_t command)
{
    const Range deps = m->plan->commands.at[command].deps;
    m->candidates.count = 0;
    for (uint32_t i = 0; i < deps.count; i++)
        if (!PUSH(m->pool, &m->candidates, m->plan->deps.at[deps.first + i]))
            return false;
    for (uint32_t i = m->order->lists[command]; i != 0; i = m->order->deps.at[i].next)
        if (!PUSH(m->pool, &m->candidates, m->order->deps.at[i].earlier))
            return false;
    if (m->candidates.count > 1)
        qsort(m->candidates.at, m->candidates.count, sizeof *m->candidates.at, ascending);
    return true;
}

/* Returns false if `dep` is known to be an ancestor already. */
static bool adopt(const Merger *m, uint32_t command, uint32_t dep)
{
    const uint32_t own_word = command / WORD_BITS, dep_word = dep / WORD_BITS;
    if (own_word - dep_word >= WORDS)
        return true;
    uint64_t *known = m->ancestors[command % HORIZON].words;
    const uint64_t bit = (uint64_t)1 << dep % WORD_BITS;
    if (known[dep_word % WORDS] & bit)
        return false;
    for (uint32_t word = own_word < WORDS ? 0 : own_word - WORDS + 1; word <= dep_word; word++)
        known[word % WORDS] |= m->ancestors[dep % HORIZON].words[word % WORDS];
    known[dep_word % WORDS] |= bit;
    return true;
}

/* Latest first, since only a later dep can imply an earlier one. Those kept gather at the end. */
static bool merge_command(Merger *m, uint32_t command)
{
    if (!list_candidates(m, command))
        return false;
    m->ancestors[command % HORIZON] = (Ancestors){0};
    uint32_t *candidates = m->candidates.at;
    const uint32_t count = m->candidates.count;
    uint32_t kept = count;
    for (uint32_t i = count; i-- > 0;)
        if ((kept == count || candidates[kept] != candidates[i]) &&
            adopt(m, command, candidates[i]))
            candidates[--kept] = candidates[i];

    m->ranges[command] = (Range){m->merged.count, count - kept};
    for (uint32_t i = kept; i < count; i++)
        if (!PUSH(m->pool, &m->merged, candidates[i]))
            return false;
    return true;
}

static bool install(solder_plan *plan, const Merger *m)
{
    const uint32_t count = m->merged.count;
    if (count > plan->deps.count && !RESERVE(&plan->pool, &plan->deps, count - plan->deps.count))
        return false;
    if (count > 0)
        memcpy(plan->deps.at, m->merged.at, count * sizeof *plan->deps.at);
    plan->deps.count = count;
    for (uint32_t command = 0; command < plan->commands.count; command++)
        plan->commands.at[command].deps = m->ranges[command];
    return true;
}

bool solder_memory_merge_deps(solder_plan *plan, Pool *pool, const ReuseOrder *order)
{
    const uint32_t count = plan->commands.count;
    Merger merger = {
        .pool = pool,
        .plan = plan,
        .order = order,
        .ancestors = solder_pool_alloc(pool, count < HORIZON ? count : HORIZON, sizeof(Ancestors)),
        .ranges = solder_pool_alloc(pool, count, sizeof(Range))};
    if (!merger.ancestors || !merger.ranges)
        return false;
    for (uint32_t command = 0; command < count; command++)
        if (!merge_command(&merger, command))
            return false;
    return install(plan, &merger);
}
