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
    VECTOR(LifeEvent) events; /* in plan order; within a command, births before deaths */
} Lifetimes;

bool solder_memory_find_lifetimes(Lifetimes *lifetimes, Pool *pool, const solder_plan *plan);

/* `heir` takes bytes that `owner` had last. */
typedef struct {
    uint32_t owner, heir;
} Reuse;

typedef struct {
    int64_t *offsets; /* for each life */
    int64_t bytes;    /* past SOLDER_MAX_BYTES, the rest is unfinished */
    VECTOR(Reuse) reuses;
} Packing;

typedef struct {
    int64_t room;   /* dead bytes are left alone until the arena would outgrow this */
    bool backwards; /* sweep from the last command to the first */
} Strategy;

bool solder_memory_pack(Packing *packing, Pool *pool, const Lifetimes *lifetimes,
                        Strategy strategy);

/* One dep that reuse needs, in a command's list. Index 0 ends a list. */
typedef struct {
    uint32_t earlier, next;
} ReuseDep;

typedef struct {
    uint32_t *lists; /* for each command, its first entry in `deps` */
    VECTOR(ReuseDep) deps;
    /* The longest chain of deps behind each command, summed: less means more parallelism. */
    uint64_t delay;
} ReuseOrder;

bool solder_memory_order(ReuseOrder *order, Pool *pool, const solder_plan *plan,
                         const Lifetimes *lifetimes, const Packing *packing);

/* Merges the order into the plan's deps, or fails with the plan unchanged. */
bool solder_memory_merge_deps(solder_plan *plan, Pool *pool, const ReuseOrder *order);

#endif
