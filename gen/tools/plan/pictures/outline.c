#include "gen/tools/plan/pictures/outline.h"

enum {
    LONGEST_PERIOD = 1024,
    FEWEST_HIDDEN = 8 /* folding less would cost a reader more than it saves */
};

typedef struct {
    Arena *arena;
    const uint64_t *likeness;
    size_t *shown_as;
} Folder;

typedef struct {
    size_t period, times;
} Repeat;

static size_t hidden_by(Repeat repeat)
{
    return repeat.period * (repeat.times - 1);
}

/* Of the repeats that start at `from`, the one that hides the most. */
static Repeat best_repeat(const uint64_t *likeness, size_t from, size_t to)
{
    Repeat best = {1, 1};
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        if (from + period + (hidden_by(best) > period ? hidden_by(best) : period) > to)
            break;
        size_t end = from + period;
        while (end < to && likeness[end] == likeness[end - period])
            end++;
        if (end - from < 2 * period)
            continue;
        const Repeat repeat = {period, (end - from) / period};
        if (hidden_by(repeat) >= FEWEST_HIDDEN && hidden_by(repeat) > hidden_by(best))
            best = repeat;
    }
    return best;
}

static PassageList fold(const Folder *folder, size_t from, size_t to)
{
    PassageList passages = {0};
    while (from < to) {
        const Repeat repeat = best_repeat(folder->likeness, from, to);
        Passage passage = {.first = from, .times = repeat.times};
        folder->shown_as[from] = from;
        if (repeat.times > 1)
            passage.body = fold(folder, from, from + repeat.period);
        for (size_t i = repeat.period; i < repeat.period * repeat.times; i++)
            folder->shown_as[from + i] = folder->shown_as[from + i - repeat.period];
        APPEND(folder->arena, &passages, passage);
        from += repeat.period * repeat.times;
    }
    return passages;
}

Outline outline_fold(Arena *arena, const uint64_t *likeness, size_t count)
{
    const Folder folder = {arena, likeness, arena_alloc(arena, count, sizeof(size_t))};
    return (Outline){fold(&folder, 0, count), folder.shown_as};
}

Outline outline_of(const Atlas *atlas)
{
    const size_t count = solder_plan_group_count(atlas->plan);
    uint64_t *likeness = arena_alloc(atlas->arena, count, sizeof *likeness);
    for (size_t i = 0; i < count; i++)
        likeness[i] = atlas_group_likeness(atlas, i);
    return outline_fold(atlas->arena, likeness, count);
}
