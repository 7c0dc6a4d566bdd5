#ifndef SOLDER_PLAN_PLANNER_H
#define SOLDER_PLAN_PLANNER_H

#include "runtime/graph/graph.h"

typedef struct {
    const solder_rule *rule;
    uint32_t index; /* its place in the set of rules */
    uint32_t name_rank;
    bool enabled;
} RankedRule;

struct solder_planner {
    Pool pool;
    const solder_rules *rules;
    RankedRule *ranked; /* by falling priority, then by the most nodes that it can cover */
    Range *by_op;       /* for each op, where its rules are in `anchored` */
    uint32_t *anchored; /* places in `ranked` */
    uint32_t op_count;
};

#endif
