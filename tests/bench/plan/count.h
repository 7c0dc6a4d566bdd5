/* Instruction counts, for a program that callgrind runs with the flags in bench.mk. */
#ifndef TESTS_BENCH_PLAN_COUNT_H
#define TESTS_BENCH_PLAN_COUNT_H

#include <solder/planner.h>

/* Prints the message and exits. */
_Noreturn void give_up(const char *message);

void start_counting(void);

/* Returns the instructions since the start: all of them, or with `file` only those of the
 * functions that a source file of that name defines. */
double stop_counting(const char *file);

/* The instructions that one plan takes, or those of them that are in `file`. */
double count_planning(const solder_rules *rules, const solder_graph *graph, const char *file);

/* The caller destroys the plan. */
solder_plan *plan_or_give_up(const solder_rules *rules, const solder_graph *graph);

#endif
