/* Builds a runtime graph from the steps of a test block. */
#ifndef TESTS_GEN_MATCH_LANGUAGE_GRAPH_H
#define TESTS_GEN_MATCH_LANGUAGE_GRAPH_H

#include "gen/table/table.h"

#include <solder/graph.h>

/* A node whose name starts with "odd" gets a param in a slot that no op names, and a view
 * whose name starts with "retyped" is i32. */
solder_graph *graph_from_steps(const OpTable *table, const solder_dialect *dialect,
                               const char *steps);

#endif
