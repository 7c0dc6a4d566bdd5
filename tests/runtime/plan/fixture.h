/* Plans a toy graph with the toy rules, and remembers what became of each match. */
#ifndef TESTS_RUNTIME_PLAN_FIXTURE_H
#define TESTS_RUNTIME_PLAN_FIXTURE_H

#include "tests/runtime/plan/rules.h"
#include "tests/support/test.h"
#include "tests/support/toy_graph.h"

enum { LONGEST_CYCLE = 8 };

typedef struct {
    solder_plan *plan;
    size_t fired, refused, over_budget;
    solder_event refusal; /* the last; its pointers are stale */
    solder_id cycle[LONGEST_CYCLE];
} Outcome;

/* A plan that cannot be made, or that the verifier rejects, fails the test. */
Outcome plan_toy(const solder_graph *graph);
Outcome plan_toy_placed(const solder_graph *graph);
Outcome plan_toy_with(const solder_graph *graph, solder_plan_options options);

/* How often any rule fires. */
size_t count_fires(const solder_graph *graph);

/* For a graph that must not plan. */
solder_error planning_error(const solder_graph *graph, bool placed);

/* The last command of the group that covers a node. */
size_t command_of(const solder_plan *plan, solder_id node);

/* Whether deps lead from the command of `later` to that of `earlier`. */
bool waits_for(const solder_plan *plan, solder_id later, solder_id earlier);

/* Frees the plan and its graph. */
void finish(Outcome outcome);

#define assert_refused(outcome, by_guard, at_node, with_witness)   \
    do {                                                           \
        ck_assert_uint_eq((outcome).refused, 1);                   \
        ck_assert_int_eq((outcome).refusal.guard, by_guard);       \
        ck_assert_int_eq((outcome).refusal.node, at_node);         \
        ck_assert_int_eq((outcome).refusal.witness, with_witness); \
    } while (0)

#endif
