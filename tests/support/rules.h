/* Runs the rule compiler on a text. A suite that does links LIBGEN and LIBGRAMMAR. */
#ifndef TESTS_SUPPORT_RULES_H
#define TESTS_SUPPORT_RULES_H

#include "gen/generate.h"
#include "tests/support/scratch.h"

/* The text is that of "test.solder". Returns NULL if it has faults. */
const Generated *generate_text(Diagnostics *diagnostics, const char *text, GenerateOptions options);

/* The same, with `use ggml` in front of the first line. */
const Generated *generate_rules(Diagnostics *diagnostics, const char *text,
                                GenerateOptions options);

/* Fails the test if the text has faults. */
const Generated *generated_from(const char *text, GenerateOptions options);

#endif
