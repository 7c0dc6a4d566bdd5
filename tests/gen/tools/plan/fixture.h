#ifndef TESTS_GEN_TOOLS_PLAN_FIXTURE_H
#define TESTS_GEN_TOOLS_PLAN_FIXTURE_H

#include "tests/support/command.h"

#define CASE_RULES "tests/cases/cases.solder"
#define CASE(name) TEXT("tests/cases/%s.json", name)
#define MODEL "tests/graphs/qwen3-0.6b.decode.json" /* 28 layers */

/* A norm with its scale, and an unknown op. All names are markup, escapes and control codes. */
#define HOSTILE "tests/gen/tools/plan/hostile.json"

/* A graph of `count` norms with their scales, each of the width that `width_of` gives. */
const char *norms_graph(size_t count, size_t (*width_of)(size_t norm));

/* Asserts what an XPath expression gives, and that the file is well formed. */
void assert_query(const char *file, const char *xpath, const char *expected);

#endif
