/* Gives each life an offset, in one sweep: best fit among the holes, or else the top of the arena.
 *
 * Reusing bytes orders two commands, and the longer the bytes have been dead, the likelier it is
 * that those were ordered anyway. So the dead wait in a queue, and become holes, oldest first, only
 * when there is no other room. */
#include "runtime/plan/memory.h"

enum { BIN_COUNT = 64, HOLES_TRIED_PER_BIN = 16 };

/* A stretch of the arena. Piece i starts as life i, and may later stand for a hole. */
typedef struct Piece Piece;
struct Piece {
    int64_t offset, end;
    Piece *below, *above; /* its neighbors in the arena */
    bool is_hole;
    Piece *next, **link; /* in a bin; `next` also serves the queue of the dead */
};

typedef struct {
    Packing *result;
    int64_t room;
    Piece *pieces;
    Piece top;              /* the endless hole above all others; in no bin */
    Piece *bins[BIN_COUNT]; /* holes, by the highest bit of their size */
    Piece *first_dead, *last_dead;
} Sweep;

static int64_t size_of(const Piece *piece)
{
    return piece->end - piece->offset;
}

static size_t bin_of(int64_t bytes)
{
    size_t bin = 0;
    while (bytes >>= 1)
        bin++;
    return bin;
}

static void enter_bin(Sweep *s, Piece *hole)
{
    if (hole == &s->top)
        return;
    hole->link = &s->bins[bin_of(size_of(hole))];
    hole->next = *hole->link;
    *hole->link = hole;
    if (hole->next)
        hole->next->link = &hole->next;
}

static void leave_bin(const Sweep *s, Piece *hole)
{
    if (hole == &s->top)
        return;
    *hole->link = hole->next;
    if (hole->next)
        hole->next->link = hole->link;
}

static void leave_arena_below(Piece *piece)
{
    piece->below = piece->below->below;
    if (piece->below)
        piece->below->above = piece;
}

/* Extends a hole over the one below it. Neither is in a bin. */
static void absorb_below(Piece *hole)
{
    hole->offset = hole->below->offset;
    leave_arena_below(hole);
}

/* Returns the hole that the oldest of the dead becomes part of. */
static Piece *bury_oldest(Sweep *s)
{
    Piece *hole = s->first_dead;
    s->first_dead = hole->next;
    hole->is_hole = true;
    if (hole->below && hole->below->is_hole) {
        leave_bin(s, hole->below);
        absorb_below(hole);
    }
    if (hole->above->is_hole) {
        hole = hole->above;
        leave_bin(s, hole);
        absorb_below(hole);
    }
    enter_bin(s, hole);
    return hole;
}

static bool fits(const Sweep *s, const Piece *hole, int64_t bytes)
{
    if (hole != &s->top)
        return size_of(hole) >= bytes;
    return hole->offset + bytes <= s->room || hole->offset + bytes <= s->result->bytes;
}

static Piece *best_hole(const Sweep *s, int64_t bytes)
{
    Piece *best = NULL;
    for (size_t bin = bin_of(bytes); bin < BIN_COUNT && !best; bin++) {
        Piece *hole = s->bins[bin];
        for (size_t tried = 0; hole && tried < HOLES_TRIED_PER_BIN; tried++, hole = hole->next)
            if (size_of(hole) >= bytes && (!best || size_of(hole) <= size_of(best)))
                best = hole;
    }
    return best;
}

static Piece *find_room(Sweep *s, int64_t bytes)
{
    Piece *hole = best_hole(s, bytes);
    if (!hole)
        hole = &s->top;
    while (!fits(s, hole, bytes) && s->first_dead)
        hole = bury_oldest(s);
    return fits(s, hole, bytes) ? hole : &s->top;
}

static void place(Sweep *s, uint32_t life, int64_t bytes)
{
    Piece *hole = find_room(s, bytes);
    Piece *piece = &s->pieces[life];
    *piece = (Piece){hole->offset, hole->offset + bytes, .below = hole->below, .above = hole};
    s->result->offsets[life] = piece->offset;
    if (piece->end > s->result->bytes)
        s->result->bytes = piece->end;

    if (hole->below)
        hole->below->above = piece;
    hole->below = piece;
    leave_bin(s, hole);
    hole->offset = piece->end;
    if (hole == &s->top || size_of(hole) > 0)
        enter_bin(s, hole);
    else
        leave_arena_below(hole->above);
}

static void mark_dead(Sweep *s, uint32_t life)
{
    Piece *piece = &s->pieces[life];
    *(s->first_dead ? &s->last_dead->next : &s->first_dead) = piece;
    s->last_dead = piece;
}

static bool sweep(Packing *packing, Pool *pool, const Lifetimes *lifetimes, int64_t room,
                  bool backwards)
{
    Sweep s = {.result = packing,
               .room = room,
               .pieces = solder_pool_alloc(pool, lifetimes->lives.count, sizeof(Piece)),
               .top = {.end = INT64_MAX, .is_hole = true}};
    if (!s.pieces)
        return false;
    const uint32_t count = lifetimes->events.count;
    for (uint32_t i = 0; i < count && packing->bytes <= SOLDER_MAX_BYTES; i++) {
        const LifeEvent event = lifetimes->events.at[backwards ? count - 1 - i : i];
        const int64_t bytes = padded_size(&lifetimes->lives.at[event.life]);
        if (bytes == 0)
            continue;
        if (event.is_birth == backwards)
            mark_dead(&s, event.life);
        else
            place(&s, event.life, bytes);
    }
    solder_pool_free(pool, s.pieces);
    return true;
}

bool solder_memory_pack_forwards(Packing *packing, Pool *pool, const Lifetimes *lifetimes,
                                 int64_t room)
{
    return sweep(packing, pool, lifetimes, room, false);
}

bool solder_memory_pack_backwards(Packing *packing, Pool *pool, const Lifetimes *lifetimes,
                                  int64_t room)
{
    return sweep(packing, pool, lifetimes, room, true);
}
