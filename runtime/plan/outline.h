/* What can be settled before a host has sizes or addresses: which nodes may fuse, an order in which
 * they can, and how long storages must last for that. No guard has judged these groups. */
#ifndef SOLDER_PLAN_OUTLINE_H
#define SOLDER_PLAN_OUTLINE_H

#include "runtime/graph/graph.h"

typedef enum { AS_LISTED, GROUPED, IN_WAVES } OutlineOrder;

typedef struct {
    const char *rule;
    solder_id first, last;
} OutlineGroup;

/* The storage must keep its bytes until that node has run. */
typedef struct {
    solder_id storage, until;
} Hold;

typedef struct {
    IdVector order;              /* the nodes that compute */
    VECTOR(Hold) holds;          /* in the order of `until` */
    VECTOR(OutlineGroup) groups; /* as they come in `order` */
} Outline;

/* Its memory is `pool`'s. Of the options, only the limit and the host count. */
solder_status solder_outline(Outline *outline, Pool *pool, const solder_planner *planner,
                             const solder_graph *graph, const solder_plan_options *options,
                             OutlineOrder order, solder_error *error);

#endif
