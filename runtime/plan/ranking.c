/* Which candidate goes first. Nothing here depends on addresses or on the C library's sort, so
 * every machine agrees. */
#include "runtime/plan/candidates.h"

enum { RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

static void sort_by_digit(Candidate *to, const Candidate *from, uint32_t count, unsigned shift)
{
    uint32_t places[RADIX] = {0};
    for (uint32_t i = 0; i < count; i++)
        places[from[i].key >> shift & (RADIX - 1)]++;
    for (uint32_t digit = 0, next = 0; next < count; digit++) {
        const uint32_t size = places[digit];
        places[digit] = next;
        next += size;
    }
    for (uint32_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & (RADIX - 1)]++] = from[i];
}

bool solder_rank_candidates(Pool *pool, Candidates *candidates)
{
    const uint32_t count = candidates->count;
    Candidate *other = solder_pool_alloc(pool, count, sizeof *other);
    if (!other)
        return false;
    uint64_t varying = 0;
    for (uint32_t i = 0; i < count; i++)
        varying |= candidates->at[i].key ^ candidates->at[0].key;
    for (unsigned shift = 0; varying; shift += RADIX_BITS, varying >>= RADIX_BITS) {
        if (!(varying & (RADIX - 1)))
            continue;
        Candidate *unsorted = candidates->at;
        sort_by_digit(other, unsorted, count, shift);
        *candidates = (Candidates){other, count, count};
        other = unsorted;
    }
    solder_pool_free(pool, other);
    return true;
}

static bool beats(const Candidate *a, const Candidate *b)
{
    const solder_id *ours = candidate_covers(a);
    const solder_id *theirs = candidate_covers(b);
    for (size_t i = 1; i < candidate_size(a); i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i];
    return a->rule->name_rank < b->rule->name_rank;
}

static void merge_sort(Candidate *tied, size_t count, Candidate *spare)
{
    const size_t half = count / 2;
    if (half == 0)
        return;
    merge_sort(tied, half, spare);
    merge_sort(tied + half, count - half, spare);
    if (!beats(&tied[half], &tied[half - 1]))
        return;
    memcpy(spare, tied, half * sizeof *tied);
    for (size_t left = 0, right = half, next = 0; left < half; next++)
        tied[next] =
            right < count && beats(&tied[right], &spare[left]) ? tied[right++] : spare[left++];
}

bool solder_break_ties(Pool *pool, Candidate *tied, size_t count)
{
    enum { FEW = 16 };
    Candidate few[FEW];
    Candidate *spare = count / 2 <= FEW ? few : solder_pool_alloc(pool, count / 2, sizeof *spare);
    if (!spare)
        return false;
    merge_sort(tied, count, spare);
    if (spare != few)
        solder_pool_free(pool, spare);
    return true;
}
