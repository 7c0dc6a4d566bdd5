/* Random rules and graphs over so few ops that they often match. */
#ifndef TESTS_GEN_MATCH_SEARCH_RANDOM_H
#define TESTS_GEN_MATCH_SEARCH_RANDOM_H

#include "tests/support/random.h"

#include <solder/graph.h>

/* It may have faults. */
const char *random_rule(Random *random, const char *name);

solder_graph *random_graph(Random *random, const solder_dialect *dialect);

#endif
