/* Random rules and graphs over so few ops that they often match. */
#ifndef TESTS_GEN_SEARCH_RANDOM_H
#define TESTS_GEN_SEARCH_RANDOM_H

#include <solder/graph.h>

/* It may have faults. */
const char *random_rule(uint64_t *seed, const char *name);

solder_graph *random_graph(uint64_t *seed, const solder_dialect *dialect);

#endif
