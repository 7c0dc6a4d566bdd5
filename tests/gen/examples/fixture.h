/* Checks one test block against the ggml table. */
#ifndef TESTS_GEN_EXAMPLES_FIXTURE_H
#define TESTS_GEN_EXAMPLES_FIXTURE_H

#include "gen/examples/example.h"
#include "tests/support/scratch.h"

extern Arena arena;
extern Diagnostics diagnostics;

const OpTable *ggml_table(void);

/* The block's file has a rule `r` and an extern `fits`. Returns NULL if the block has faults. */
const Example *example_of(const char *body);

#endif
