/* Rules that stack on a base, such as the library. */
#ifndef GEN_CHECK_STACK_H
#define GEN_CHECK_STACK_H

#include "gen/check/load.h"

/* Takes from the base each rule whose name another unit uses, and the tests of that rule. */
void replace_base_rules(Diagnostics *diagnostics, Library *library);

bool is_base_rule(const Library *library, const char *name);

#endif
