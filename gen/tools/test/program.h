/* Compiles the tests of a library into a program. */
#ifndef GEN_TOOLS_TEST_PROGRAM_H
#define GEN_TOOLS_TEST_PROGRAM_H

#include "gen/examples/example.h"
#include "gen/generate.h"

/* Returns the path of the compiled tests, or NULL after reporting every fault. The program takes
 * the options in runtime/testing/README.md. */
const char *build_tests(Diagnostics *diagnostics, const Generated *generated,
                        const ExampleList *examples);

#endif
