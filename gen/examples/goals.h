/* Writes what the tests of a rule should reach. */
#ifndef GEN_EXAMPLES_GOALS_H
#define GEN_EXAMPLES_GOALS_H

#include "gen/generate.h"
#include "gen/text/writer.h"

/* The elements of a list of solder_goal, and of one of solder_test_site. */
void emit_goals(Writer *writer, const Generated *generated, size_t rule);
void emit_test_sites(Writer *writer, const Generated *generated, size_t rule);

#endif
