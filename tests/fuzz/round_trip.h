/* What the graph and plan fuzzers both demand. A demand that fails aborts. */
#ifndef TESTS_FUZZ_ROUND_TRIP_H
#define TESTS_FUZZ_ROUND_TRIP_H

#include <solder/json.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void demand(bool condition, const char *what, const char *detail);

/* A refusal is one line that says something, and blames the input. */
void demand_clear_refusal(solder_status status, const solder_error *error);

/* Once written, it reads back, and is then written the same. A plan also keeps its verdict. */
void demand_graph_round_trip(const solder_graph *graph);
void demand_plan_round_trip(const solder_plan *plan);

#endif
