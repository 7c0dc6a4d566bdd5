/* The stages of arena assignment: find lifetimes, pack them, order the commands that share bytes.
 * Each takes its working memory from `pool`, and returns false if that runs out. */
#ifndef SOLDER_PLAN_MEMORY_H
#define SOLDER_PLAN_MEMORY_H

#include "runtime/graph/plan.h"

#include <solder/memory.h>

/* A storage or a scratch that needs room. */
typedef struct {
    solder_id tensor; /* owns the storage; or SOLDER_NONE */
    int32_t scratch;
    int64_t bytes;
    Range users;       /* the commands that bind it, ascending; at least one */
    bool starts_whole; /* the first user writes every byte, so the others already wait for it */
    bool is_input;     /* lives from before the first command */
    bool is_output;    /* lives past the last */
} Life;

typedef struct {
    uint32_t life;
    bool is_birth;
} LifeEvent;

typedef struct {
    VECTOR(Life) lives;
    uint32_t *users;
    uint32_t commands;
    VECTOR(LifeEvent) events; /* in plan order; within a command, births before deaths */
} Lifetimes;

bool solder_memory_find_lifetimes(Lifetimes *lifetimes, Pool *pool, const solder_plan *plan);

static inline int64_t padded_size(const Life *life)
{
    const int64_t unit = SOLDER_ARENA_ALIGNMENT;
    return (life->bytes + unit - 1) / unit * unit;
}

typedef struct {
    int64_t *offsets; /* for each life; they start as 0 */
    int64_t bytes;    /* past SOLDER_MAX_BYTES, the packing was abandoned */
} Packing;

/* Fills in a packing, putting off the reuse of bytes for as long as the arena stays within `room`.
 */
typedef bool Packer(Packing *packing, Pool *pool, const Lifetimes *lifetimes, int64_t room);

/* Quick on any plan, but blind to what comes next, so small lives may split the room that a large
 * one needs. */
Packer solder_memory_pack_forwards, solder_memory_pack_backwards;

/* Tight but slower, and abandoned if hundreds of lives overlap. */
Packer solder_memory_pack_by_size;

/* One dep that reuse needs, in a command's list. Index 0 ends a list. */
typedef struct {
    uint32_t earlier, next;
} ReuseDep;

typedef struct {
    uint32_t *lists; /* for each command, its first entry in `deps` */
    VECTOR(ReuseDep) deps;
    /* By how much the longest chain behind each command has grown, summed. */
    uint64_t delay;
} ReuseOrder;

bool solder_memory_order(ReuseOrder *order, Pool *pool, const solder_plan *plan,
                         const Lifetimes *lifetimes, const Packing *packing);

/* Merges the order into the plan's deps, or fails with the plan unchanged. */
bool solder_memory_merge_deps(solder_plan *plan, Pool *pool, const ReuseOrder *order);

/* The most bytes that are live at once when the commands run in order: no arena can be smaller. */
solder_status solder_plan_peak_bytes(const solder_plan *plan, int64_t *bytes, solder_error *error);

#endif
