/* Which nodes must run before which, and who reads each value: worked out from the bytes that
 * nodes touch, since a graph's own edges are not the whole order. */
#ifndef SOLDER_PLAN_FLOW_H
#define SOLDER_PLAN_FLOW_H

#include "runtime/graph/graph.h"

typedef enum { BEFORE, AFTER } Side;

enum { THE_WORLD = SOLDER_NONE };

/* What an edge carries, if not a read. */
enum {
    ONLY_ORDER = -1, /* the later node overwrites what the earlier one read or wrote */
    LEFTOVERS = -2   /* it overwrites only some of a value, and anyone may read the rest */
};

typedef struct {
    solder_id node[2]; /* by Side; AFTER may be THE_WORLD, whatever the edge carries */
    uint32_t next[2];  /* by Side: the next edge that leads that way from the same node, or 0 */
    solder_id tensor;  /* through which the value is read; or ONLY_ORDER, or LEFTOVERS */
} Edge;

typedef struct {
    uint32_t (*first)[2]; /* by node and Side */
    VECTOR(Edge) edges;
} Flow;

/* Returns false if memory runs out. The number of edges is linear in the graph. */
bool solder_flow_trace(Flow *flow, Pool *pool, const solder_graph *graph);

#define FOR_EACH_EDGE(edge, flow, node, side)                               \
    for (const Edge *(edge) = &(flow)->edges.at[(flow)->first[node][side]]; \
         (edge) != (flow)->edges.at; (edge) = &(flow)->edges.at[(edge)->next[side]])

#endif
