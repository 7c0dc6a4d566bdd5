/* Writes one example as a Check test. */
#ifndef GEN_EXAMPLES_CASE_H
#define GEN_EXAMPLES_CASE_H

#include "gen/examples/example.h"
#include "gen/text/writer.h"

/* `name` is the test's in C, and `prefix` starts the constants of ops and types. */
void emit_case(Writer *writer, const Example *example, const char *name, const char *prefix);

#endif
