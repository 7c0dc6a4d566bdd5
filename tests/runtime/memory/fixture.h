#ifndef TESTS_RUNTIME_MEMORY_FIXTURE_H
#define TESTS_RUNTIME_MEMORY_FIXTURE_H

#include "tests/support/test.h"
#include "tests/support/toy_plan.h"

#include <solder/memory.h>
#include <solder/verify.h>

/* Every node by itself, with only the deps that the graph needs. */
solder_plan *plan_unfused(const solder_graph *graph);

/* Assigns memory, and fails the test unless the verifier accepts the result. Returns the plan. */
solder_plan *assigned(solder_plan *plan);

/* The arena's size over the peak of live bytes. */
double arena_ratio(const solder_plan *plan);

/* The longest chain of deps, in commands. */
size_t depth_of(const solder_plan *plan);

void destroy_with_graph(solder_plan *plan);

#endif
