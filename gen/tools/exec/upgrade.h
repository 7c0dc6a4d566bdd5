/* Gives kernels to a user's copies of released rules, where the library no longer has them. */
#ifndef GEN_TOOLS_EXEC_UPGRADE_H
#define GEN_TOOLS_EXEC_UPGRADE_H

#include "gen/check/load.h"

/* In each unchanged copy, an `emit` of such a kernel becomes a `generate`, unless the file of the
 * user's own kernels, which may be NULL, mentions it. Returns `library` itself if there is none, or
 * if an edited op table lacks the formulas. */
const Library *upgrade_released_rules(Arena *arena, const Library *library, const char *user_file);

#endif
