/* The graph with each accepted group contracted. A unit is such a group or an unfused node, and
 * goes by the id of its first node. */
#ifndef SOLDER_PLAN_UNITS_H
#define SOLDER_PLAN_UNITS_H

#include "runtime/plan/placement.h"

/* The room between the labels of successive nodes, into which others can be moved. */
#define LABEL_SPACING ((int64_t)1 << 36)

typedef struct {
    int64_t label; /* of a unit: greater than that of every unit that must run before it */
    solder_id unit;
    solder_id next_member; /* or SOLDER_NONE */
    int32_t group;         /* its place among the accepted groups, or SOLDER_NONE */
    uint32_t visit;        /* the last walk that saw the unit */
} Node;

typedef struct {
    Pool *pool;
    const solder_graph *graph;
    Flow flow;
    Placement *placement; /* NULL unless the plan is placed */
    Node *nodes;          /* by tensor; only those that compute are filled in */
    IdVector computing;   /* their ids */
    uint32_t visit;
} Units;

/* Every node starts as a unit of its own. */
solder_status solder_units_create(Units *units, Pool *pool, const solder_graph *graph, bool placed,
                                  solder_error *error);

/* Makes one unit of unfused nodes, which are given in ascending order. */
void solder_units_contract(Units *units, const solder_id *members, size_t count, int32_t group,
                           int64_t label);

/* The units in an order in which they can run, as near to the graph's as that allows. */
typedef struct {
    solder_id unit;
    Range waits; /* the units that it directly waits for, each once */
} OrderedUnit;

typedef struct {
    VECTOR(OrderedUnit) turns;
    IdVector waits;
} Sequence;

/* Returns false if memory runs out. */
bool solder_sequence(Units *units, Sequence *sequence);

#endif
