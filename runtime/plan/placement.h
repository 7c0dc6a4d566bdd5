/* The order that a host's addresses add: everyone who uses a storage is done with it before the
 * next storage on the same bytes begins. A storage that is fused away holds no bytes, so these
 * edges depend on the groups, and are worked out when they are asked for. */
#ifndef SOLDER_PLAN_PLACEMENT_H
#define SOLDER_PLAN_PLACEMENT_H

#include "runtime/plan/flow.h"

/* Bytes that pass from one storage to the next. */
typedef struct {
    solder_id storage[2]; /* by Side, like `next` */
    uint32_t next[2];
    int64_t start, end;
} Handover;

typedef struct {
    solder_id node;
    uint32_t next; /* an earlier user, or 0 */
} User;

typedef struct {
    uint32_t handovers[2]; /* by Side */
    uint32_t users;
    bool fused_away;
} Storage;

typedef struct {
    solder_id storage;
    int64_t start, end;
} Stretch;

typedef struct {
    Pool *pool;
    const solder_graph *graph;
    Storage *storages; /* by the tensor that owns it */
    VECTOR(User) users;
    VECTOR(Handover) handovers;
    VECTOR(Stretch) pending;
    bool has_idle_storage; /* one in use is owned by a node that does not run */
} Placement;

/* Refuses a graph that lacks an address, or whose own order breaks under its addresses. */
solder_status solder_placement_read(Placement *placement, Pool *pool, const solder_graph *graph,
                                    solder_error *error);

/* Appends the nodes that addresses put directly on one side of a node. Each step of the work is
 * taken from `*allowance`, and the list is cut short once that is negative. Returns false if
 * memory runs out. */
bool solder_placement_neighbors(Placement *placement, solder_id node, Side side, IdVector *found,
                                int64_t *allowance);

#endif
