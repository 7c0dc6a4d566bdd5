/* The `test` blocks of a library as one Check program. */
#ifndef GEN_EXAMPLES_SUITE_H
#define GEN_EXAMPLES_SUITE_H

#include "gen/examples/example.h"
#include "gen/generate.h"

/* PREFIX-tests.c, which has a main() and defines the program's externs. */
GeneratedFile generate_tests(Arena *arena, const Generated *generated, const ExampleList *examples);

#endif
