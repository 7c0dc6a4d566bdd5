/* Where the search for a pattern starts. */
#ifndef GEN_MATCH_LOWER_ANCHOR_H
#define GEN_MATCH_LOWER_ANCHOR_H

#include "gen/check/rule.h"

/* Returns a value that is in every form and is always a compute node, and sets `*ops` to those that
 * it can have; or returns NULL if there is none. */
const Value *choose_anchor(Arena *arena, const Rule *rule, OpList *ops);

#endif
