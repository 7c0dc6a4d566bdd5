/* Finds what compiles, and yet is not what its author meant. Each finding is a warning. A check
 * keeps quiet where it cannot be sure. */
#ifndef GEN_TOOLS_CHECK_CHECK_H
#define GEN_TOOLS_CHECK_CHECK_H

#include "gen/tools/check/forms.h"

/* Conditions that are false, and variants that are not taken, wherever they apply. */
void find_false_conditions(Diagnostics *diagnostics, const Forms *forms);

/* Rules that can never win, and pairs that only their names can part. One Forms for each rule.
 * Returns false if too many are alike to compare them all. */
bool find_rivalries(Diagnostics *diagnostics, const Forms *forms, size_t count);

void find_unused_names(Diagnostics *diagnostics, const Library *library);
void find_loose_views(Diagnostics *diagnostics, const Rule *rule);

/* Runs those two, which need no solver. */
void check_intent_quickly(Diagnostics *diagnostics, const Library *library, const Program *program);

/* Runs them all, and returns what find_rivalries() does. */
bool check_intent(Diagnostics *diagnostics, const Library *library, const Program *program);

#endif
