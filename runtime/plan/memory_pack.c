/* Gives each life an offset, in one sweep: best fit among the holes, or else the top of the arena.
 *
 * Reusing bytes orders two commands, and the longer the bytes have been dead, the likelier it is
 * that those were ordered anyway. So the dead wait in a queue, and become holes, oldest first, only
 * when there is no other room. */
#include "runtime/plan/memory.h"

enum { BIN_COUNT = 64, HOLES_TRIED_PER_BIN = 16 };

/* A stretch of the arena. Segment i starts as life i, and may later stand for a hole. */
typedef struct Segment Segment;
struct Segment {
    int64_t offset, end;
    Segment *below, *above; /* its neighbors in the arena */
    bool is_hole;
    Segment *next, **link;             /* in a bin; `next` also serves the queue of the dead */
    Segment *first_ghost, *last_ghost; /* of a hole: the lives that last had its bytes, ascending */
    Segment *next_ghost;
};

typedef struct {
    Packing *result;
    Pool *pool;
    const Lifetimes *lifetimes;
    Strategy strategy;
    Segment *segments;
    Segment top;              /* the endless hole above all others; in no bin */
    Segment *bins[BIN_COUNT]; /* holes, by the highest bit of their size */
    Segment *first_dead, *last_dead;
} Packer;

static int64_t padded_bytes(const Packer *p, uint32_t life)
{
    const int64_t bytes = p->lifetimes->lives.at[life].bytes;
    return (bytes + SOLDER_ARENA_ALIGNMENT - 1) / SOLDER_ARENA_ALIGNMENT * SOLDER_ARENA_ALIGNMENT;
}

static int64_t size_of(const Segment *segment)
{
    return segment->end - segment->offset;
}

static size_t bin_of(int64_t bytes)
{
    size_t bin = 0;
    while (bytes >>= 1)
        bin++;
    return bin;
}

static void enter_bin(Packer *p, Segment *hole)
{
    if (hole == &p->top)
        return;
    hole->link = &p->bins[bin_of(size_of(hole))];
    hole->next = *hole->link;
    *hole->link = hole;
    if (hole->next)
        hole->next->link = &hole->next;
}

static void leave_bin(const Packer *p, Segment *hole)
{
    if (hole == &p->top)
        return;
    *hole->link = hole->next;
    if (hole->next)
        hole->next->link = hole->link;
}

static void leave_arena(const Segment *segment)
{
    segment->above->below = segment->below;
    if (segment->below)
        segment->below->above = segment->above;
}

/* Extends a hole over the one below it. Neither is in a bin. */
static void absorb_below(Segment *hole)
{
    const Segment *lower = hole->below;
    hole->offset = lower->offset;
    lower->last_ghost->next_ghost = hole->first_ghost;
    if (!hole->first_ghost)
        hole->last_ghost = lower->last_ghost;
    hole->first_ghost = lower->first_ghost;
    leave_arena(lower);
}

/* Returns the hole that the oldest of the dead becomes part of. */
static Segment *bury_oldest(Packer *p)
{
    Segment *hole = p->first_dead;
    p->first_dead = hole->next;
    hole->is_hole = true;
    hole->first_ghost = hole->last_ghost = hole;
    if (hole->below && hole->below->is_hole) {
        leave_bin(p, hole->below);
        absorb_below(hole);
    }
    if (hole->above->is_hole) {
        hole = hole->above;
        leave_bin(p, hole);
        absorb_below(hole);
    }
    enter_bin(p, hole);
    return hole;
}

static bool fits(const Packer *p, const Segment *hole, int64_t bytes)
{
    if (hole != &p->top)
        return size_of(hole) >= bytes;
    return hole->offset + bytes <= p->strategy.room || hole->offset + bytes <= p->result->bytes;
}

static Segment *best_hole(const Packer *p, int64_t bytes)
{
    Segment *best = NULL;
    for (size_t bin = bin_of(bytes); bin < BIN_COUNT && !best; bin++) {
        Segment *hole = p->bins[bin];
        for (size_t tried = 0; hole && tried < HOLES_TRIED_PER_BIN; tried++, hole = hole->next)
            if (size_of(hole) >= bytes && (!best || size_of(hole) <= size_of(best)))
                best = hole;
    }
    return best;
}

static Segment *find_room(Packer *p, int64_t bytes)
{
    Segment *hole = best_hole(p, bytes);
    if (!hole)
        hole = &p->top;
    while (!fits(p, hole, bytes) && p->first_dead)
        hole = bury_oldest(p);
    return fits(p, hole, bytes) ? hole : &p->top;
}

/* Notes whose bytes a life takes, at the bottom of a hole. */
static bool displace_ghosts(Packer *p, Segment *hole, uint32_t life, int64_t end)
{
    for (int64_t reached = hole->offset; reached < end && hole->first_ghost;) {
        const uint32_t ghost = (uint32_t)(hole->first_ghost - p->segments);
        const Reuse reuse = p->strategy.backwards ? (Reuse){life, ghost} : (Reuse){ghost, life};
        if (!PUSH(p->pool, &p->result->reuses, reuse))
            return false;
        reached = p->result->offsets[ghost] + padded_bytes(p, ghost);
        if (reached <= end)
            hole->first_ghost = hole->first_ghost->next_ghost;
    }
    return true;
}

static bool place(Packer *p, uint32_t life)
{
    const int64_t bytes = padded_bytes(p, life);
    Segment *hole = find_room(p, bytes);
    Segment *segment = &p->segments[life];
    *segment = (Segment){hole->offset, hole->offset + bytes, .below = hole->below, .above = hole};
    if (!displace_ghosts(p, hole, life, segment->end))
        return false;
    p->result->offsets[life] = segment->offset;
    if (segment->end > p->result->bytes)
        p->result->bytes = segment->end;

    if (hole->below)
        hole->below->above = segment;
    hole->below = segment;
    leave_bin(p, hole);
    hole->offset = segment->end;
    if (size_of(hole) > 0)
        enter_bin(p, hole);
    else
        leave_arena(hole);
    return true;
}

static void mark_dead(Packer *p, uint32_t life)
{
    Segment *segment = &p->segments[life];
    *(p->first_dead ? &p->last_dead->next : &p->first_dead) = segment;
    p->last_dead = segment;
}

static bool sweep(Packer *p)
{
    const uint32_t count = p->lifetimes->events.count;
    const bool backwards = p->strategy.backwards;
    for (uint32_t i = 0; i < count && p->result->bytes <= SOLDER_MAX_BYTES; i++) {
        const LifeEvent event = p->lifetimes->events.at[backwards ? count - 1 - i : i];
        if (padded_bytes(p, event.life) == 0)
            continue;
        if (event.is_birth == backwards)
            mark_dead(p, event.life);
        else if (!place(p, event.life))
            return false;
    }
    return true;
}

bool solder_memory_pack(Packing *packing, Pool *pool, const Lifetimes *lifetimes, Strategy strategy)
{
    const size_t count = lifetimes->lives.count;
    *packing = (Packing){.offsets = solder_pool_zeroed(pool, count, sizeof *packing->offsets)};
    Packer packer = {.result = packing,
                     .pool = pool,
                     .lifetimes = lifetimes,
                     .strategy = strategy,
                     .segments = solder_pool_alloc(pool, count, sizeof(Segment)),
                     .top = {.end = INT64_MAX, .is_hole = true}};
    const bool packed = packing->offsets && packer.segments && sweep(&packer);
    solder_pool_free(pool, packer.segments);
    return packed;
}
