/* A matcher that tries every choice and every tensor. It knows the steps that random.c writes. */
#ifndef TESTS_GEN_MATCH_SEARCH_NAIVE_H
#define TESTS_GEN_MATCH_SEARCH_NAIVE_H

#include "gen/check/rule.h"
#include "gen/text/names.h"

#include <solder/graph.h>

enum { MAX_VALUES = 64 };

/* "x=0 y=3 ...", from one tensor or SOLDER_NONE for each of the rule's values. */
const char *form_text(const Rule *rule, const solder_id *ids);

/* The texts of all forms. */
Names naive_forms(const Rule *rule, const solder_graph *graph);

#endif
