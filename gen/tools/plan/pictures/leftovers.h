/* The nodes that a plan leaves unfused, with what a rule for them would have to say. */
#ifndef GEN_TOOLS_PLAN_PICTURES_LEFTOVERS_H
#define GEN_TOOLS_PLAN_PICTURES_LEFTOVERS_H

#include "gen/table/table.h"
#include "gen/tools/plan/pictures/plan_index.h"

/* An operand, the attributes or a reader. The texts hold the graph's names as they are. */
typedef struct {
    const char *label, *text;
    solder_id neighbor; /* a compute node that a rule could join it with, or SOLDER_NONE */
} LeftoverRow;

typedef struct {
    solder_id node;
    size_t times; /* it stands for the like nodes of the layers that repeat */
    const char *heading;
    LIST(LeftoverRow) rows;
} Leftover;
typedef LIST(Leftover) LeftoverList;

LeftoverList list_leftovers(const PlanIndex *index, const OpTable *table);
void print_leftovers(FILE *stream, const PlanIndex *index, const OpTable *table);

#endif
