/* What planning did, counted by rule and guard. */
#ifndef GEN_TOOLS_PLAN_SUMMARY_H
#define GEN_TOOLS_PLAN_SUMMARY_H

#include "gen/tools/plan/outcomes.h"

/* A table of the rules that fired in the plan or were seen to be refused, then an empty line. */
void print_rules(const Outcomes *outcomes, FILE *stream, const solder_plan *plan);

/* One line: "gpt2: 271 compute nodes -> 129 commands, verified". */
void print_totals(FILE *stream, const solder_plan *plan, bool verified);

#endif
