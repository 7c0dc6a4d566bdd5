#ifndef TESTS_GRAMMAR_FIXTURE_H
#define TESTS_GRAMMAR_FIXTURE_H

#include "grammar/syntax.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

/* A file named t.solder. */
const Source *source_of(const char *text);

/* Each fails the test if the text does not do as the name says. */
const File *parsed(const char *text);
const char *syntax_error_in(const Source *source);

#endif
