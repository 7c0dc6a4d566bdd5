/* The arrows between the groups that an outline shows. */
#ifndef GEN_TOOLS_PLAN_PICTURES_ARROWS_H
#define GEN_TOOLS_PLAN_PICTURES_ARROWS_H

#include "gen/tools/plan/pictures/outline.h"

typedef enum {
    ARROW_VALUE,
    ARROW_NEXT_ITERATION, /* a value too; the only kind that does not lead to a later group */
    ARROW_ORDER           /* a dependency that carries no value */
} ArrowKind;

typedef struct {
    size_t from, to;
    ArrowKind kind;
} Arrow;
typedef LIST(Arrow) ArrowList;

/* At most one from a group to another. Order that other arrows imply is left out: where addresses
 * are reused, there is so much of it that Graphviz would not finish. */
ArrowList arrows_of(const PlanIndex *index, const Outline *outline);

#endif
