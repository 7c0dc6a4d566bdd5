/* What became of each rule in a plan, with the same thing in many layers counted as one kind. */
#ifndef GEN_TOOLS_PLAN_PICTURES_SURVEY_H
#define GEN_TOOLS_PLAN_PICTURES_SURVEY_H

#include "gen/tools/explain/reason.h"
#include "gen/tools/plan/pictures/plan_index.h"

typedef struct {
    const solder_event *first;
    Reason reason; /* of a refusal */
    size_t count;
} Kind;
typedef LIST(Kind) KindList;

typedef struct {
    size_t rule;
    const char *name;
    size_t fired, nodes, commands;
    size_t refused, refused_by[SOLDER_GUARD_COUNT];
    KindList groups, refusals; /* the most frequent first */
} RuleSurvey;

/* One for each rule: those that fired most come first, and those that did nothing last. */
const RuleSurvey *survey_rules(const PlanIndex *index, const Generated *generated,
                               const Outcomes *outcomes);

#endif
