#ifndef SOLDER_PLAN_PLANNER_H
#define SOLDER_PLAN_PLANNER_H

#include "runtime/graph/graph.h"

typedef struct {
    const solder_rule *rule;
    uint32_t index;         /* its place in the set of rules */
    uint16_t priority_rank; /* 0 for the highest priority */
    uint16_t name_rank;
    bool enabled;
} RankedRule;

struct solder_planner {
    Pool pool;
    const solder_rules *rules;
    RankedRule *ranked; /* as the rules are listed */
    Range *by_op;       /* for each op, where its enabled rules are in `anchored` */
    const RankedRule **anchored;
    uint32_t op_count;
    uint32_t anchor_count;
};

#endif
