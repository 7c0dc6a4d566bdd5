/* The real rule compiler, kept apart so that nothing else here can lean on what it knows. */
#ifndef TESTS_PROPERTY_COMPILER_H
#define TESTS_PROPERTY_COMPILER_H

#include <solder/planner.h>

/* Fails the test on a syntax error or an internal one. */
bool compiler_accepts(const char *text);

/* Fails the test unless the rules compile. `*module` is for dlclose(). */
const solder_rules *compile_rules(const char *text, void **module);

#endif
