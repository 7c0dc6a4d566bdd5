/* One group of a plan, with what feeds it and what reads it. */
#ifndef GEN_TOOLS_PLAN_PICTURES_NEIGHBORHOOD_H
#define GEN_TOOLS_PLAN_PICTURES_NEIGHBORHOOD_H

#include "gen/check/rule.h"
#include "gen/tools/plan/pictures/diagram.h"
#include "gen/tools/plan/pictures/plan_index.h"

/* `fire` tells of a group of `rule`, whose names label the boxes. The result is not laid out. */
Diagram neighborhood_of(const PlanIndex *index, const Rule *rule, const solder_event *fire);

#endif
