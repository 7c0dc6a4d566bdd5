/* A plan's commands, for people to read. */
#ifndef GEN_TOOLS_PLAN_LISTING_H
#define GEN_TOOLS_PLAN_LISTING_H

#include <solder/plan.h>
#include <stdio.h>

/* Each command with its nodes and deps, and each binding with its access and bytes; then an empty
 * line. The plan must be the planner's. */
void print_commands(FILE *stream, const solder_plan *plan);

#endif
