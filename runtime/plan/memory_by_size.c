/* Gives each life an offset, the largest first: the lowest that is free for as long as it lives.
 * Where there is room, it also keeps clear of lives that end just before it or start just after,
 * since sharing bytes with those would order commands that may be independent. */
#include "runtime/plan/memory.h"

#include <stdlib.h>

enum {
    WIDEST_MARGIN = 32, /* in commands */
    PERIOD = 64,        /* commands */
    MOST_LIVES_IN_PERIOD = 512
};

/* A life as a rectangle: commands `first` to `last`, and `bytes` from `offset`. */
typedef struct {
    int64_t bytes, offset;
    uint32_t life, first, last;
} Tile;

typedef VECTOR(Tile) Tiles;

typedef struct {
    Pool *pool;
    int64_t room;
    Tiles *periods; /* the tiles laid so far that reach into each */
    Tiles neighbors;
    bool crowded;
} Floor;

static int largest_first(const void *left, const void *right)
{
    const Tile *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->life > b->life) - (a->life < b->life);
}

static int lowest_first(const void *left, const void *right)
{
    const Tile *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static Tile tile_of(const Lifetimes *lifetimes, uint32_t index)
{
    const Life *life = &lifetimes->lives.at[index];
    const uint32_t *users = &lifetimes->users[life->users.first];
    return (Tile){.bytes = padded_size(life),
                  .life = index,
                  .first = life->is_input ? 0 : users[0],
                  .last = life->is_output ? lifetimes->commands : users[life->users.count - 1]};
}

static bool is_near(const Tile *a, const Tile *b, uint32_t margin)
{
    return a->first <= b->last + margin && b->first <= a->last + margin;
}

static bool find_neighbors(Floor *f, const Tile *tile)
{
    const uint32_t from = tile->first < WIDEST_MARGIN ? 0 : (tile->first - WIDEST_MARGIN) / PERIOD;
    const uint32_t to = (tile->last + WIDEST_MARGIN) / PERIOD;
    f->neighbors.count = 0;
    for (uint32_t period = from; period <= to; period++)
        for (uint32_t i = 0; i < f->periods[period].count; i++) {
            const Tile *other = &f->periods[period].at[i];
            const bool is_new = period == from || other->first / PERIOD == period;
            if (is_new && is_near(tile, other, WIDEST_MARGIN) &&
                !PUSH(f->pool, &f->neighbors, *other))
                return false;
        }
    if (f->neighbors.count > 1)
        qsort(f->neighbors.at, f->neighbors.count, sizeof(Tile), lowest_first);
    return true;
}

static int64_t lowest_gap(const Floor *f, const Tile *tile, uint32_t margin)
{
    int64_t offset = 0;
    for (uint32_t i = 0; i < f->neighbors.count; i++) {
        const Tile *other = &f->neighbors.at[i];
        if (other->offset >= offset + tile->bytes)
            break;
        if (is_near(tile, other, margin) && other->offset + other->bytes > offset)
            offset = other->offset + other->bytes;
    }
    return offset;
}

static bool lay(Floor *f, Tile *tile)
{
    if (!find_neighbors(f, tile))
        return false;
    for (uint32_t margin = WIDEST_MARGIN;; margin /= 2) {
        tile->offset = lowest_gap(f, tile, margin);
        if (margin == 0 || tile->offset + tile->bytes <= f->room)
            break;
    }
    for (uint32_t period = tile->first / PERIOD; period <= tile->last / PERIOD; period++) {
        if (!PUSH(f->pool, &f->periods[period], *tile))
            return false;
        f->crowded |= f->periods[period].count > MOST_LIVES_IN_PERIOD;
    }
    return true;
}

bool solder_memory_pack_by_size(Packing *packing, Pool *pool, const Lifetimes *lifetimes,
                                int64_t room)
{
    const uint32_t count = lifetimes->lives.count;
    const size_t periods = (lifetimes->commands + WIDEST_MARGIN) / PERIOD + 1;
    Floor floor = {
        .pool = pool, .room = room, .periods = solder_pool_zeroed(pool, periods, sizeof(Tiles))};
    Tile *tiles = solder_pool_alloc(pool, count, sizeof *tiles);
    if (!floor.periods || !tiles)
        return false;
    for (uint32_t i = 0; i < count; i++)
        tiles[i] = tile_of(lifetimes, i);
    qsort(tiles, count, sizeof *tiles, largest_first);

    for (Tile *tile = tiles; tile < tiles + count && packing->bytes <= SOLDER_MAX_BYTES; tile++) {
        if (!lay(&floor, tile))
            return false;
        packing->offsets[tile->life] = tile->offset;
        if (floor.crowded)
            packing->bytes = INT64_MAX;
        else if (tile->offset + tile->bytes > packing->bytes)
            packing->bytes = tile->offset + tile->bytes;
    }
    return true;
}
