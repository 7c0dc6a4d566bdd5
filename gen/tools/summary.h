/* What planning did, counted by rule and guard. */
#ifndef GEN_TOOLS_SUMMARY_H
#define GEN_TOOLS_SUMMARY_H

#include "grammar/diagnostics.h"

#include <solder/planner.h>

typedef struct Summary Summary;

Summary *summary_new(Arena *arena, const solder_rules *rules);

/* For solder_plan_options, with a Summary as the observer. */
void summary_observe(void *summary, const solder_event *event);

/* Warns of each rule whose search was cut short. */
void summary_warn(const Summary *summary, Diagnostics *diagnostics, Span graph_file);

/* A table of the rules that fired in the plan or were seen to be refused, then an empty line. */
void print_rules(const Summary *summary, FILE *stream, const solder_plan *plan);

/* One line: "gpt2: 271 compute nodes -> 129 commands, verified". */
void print_totals(FILE *stream, const solder_plan *plan, bool verified);

#endif
