/* Writes one example as a Check test. */
#ifndef GEN_TESTS_CASE_H
#define GEN_TESTS_CASE_H

#include "gen/emit/writer.h"
#include "gen/tests/example.h"

/* `name` is the test's in C, and `prefix` starts the constants of ops and types. */
void emit_case(Writer *writer, const Example *example, const char *name, const char *prefix);

#endif
