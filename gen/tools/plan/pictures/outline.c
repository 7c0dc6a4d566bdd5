#include "gen/tools/plan/pictures/outline.h"

enum {
    LONGEST_PERIOD = 1024,
    FEWEST_HIDDEN = 8 /* folding less would cost a reader more than it saves */
};

typedef struct {
    Arena *arena;
    const uint64_t *hashes;
    size_t *shown_as;
} Folding;

typedef struct {
    size_t period, times;
} Repeat;

static size_t hidden_by(Repeat repeat)
{
    return repeat.period * (repeat.times - 1);
}

/* Of the repeats that start at `from`, the one that hides the most. */
static Repeat best_repeat(const uint64_t *hashes, size_t from, size_t to)
{
    Repeat best = {1, 1};
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        if (from + period + (hidden_by(best) > period ? hidden_by(best) : period) > to)
            break;
        size_t end = from + period;
        while (end < to && hashes[end] == hashes[end - period])
            end++;
        if (end - from < 2 * period)
            continue;
        const Repeat repeat = {period, (end - from) / period};
        if (hidden_by(repeat) >= FEWEST_HIDDEN && hidden_by(repeat) > hidden_by(best))
            best = repeat;
    }
    return best;
}

static PassageList fold(const Folding *folding, size_t from, size_t to)
{
    PassageList passages = {0};
    while (from < to) {
        const Repeat repeat = best_repeat(folding->hashes, from, to);
        Passage passage = {.first = from, .times = repeat.times};
        folding->shown_as[from] = from;
        if (repeat.times > 1)
            passage.body = fold(folding, from, from + repeat.period);
        for (size_t i = repeat.period; i < repeat.period * repeat.times; i++)
            folding->shown_as[from + i] = folding->shown_as[from + i - repeat.period];
        APPEND(folding->arena, &passages, passage);
        from += repeat.period * repeat.times;
    }
    return passages;
}

Outline outline_fold(Arena *arena, const uint64_t *hashes, size_t count)
{
    const Folding folding = {arena, hashes, arena_alloc(arena, count, sizeof(size_t))};
    return (Outline){fold(&folding, 0, count), folding.shown_as};
}

Outline outline_of(const PlanIndex *index)
{
    const size_t count = solder_plan_group_count(index->plan);
    uint64_t *hashes = arena_alloc(index->arena, count, sizeof *hashes);
    for (size_t i = 0; i < count; i++)
        hashes[i] = group_shape_hash(index, i);
    return outline_fold(index->arena, hashes, count);
}
