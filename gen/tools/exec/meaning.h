/* Whether a user's rule means what the library's kernels compute. */
#ifndef GEN_TOOLS_EXEC_MEANING_H
#define GEN_TOOLS_EXEC_MEANING_H

#include "gen/check/rule.h"

/* The library as it is, and as each release had it. Start with zeros: it is read when needed. */
typedef LIST(const Program *) LibraryVersions;

/* Whether some version of the library has a rule of that name that becomes the same C, with ops and
 * types of the same numbers. Comments, layout and priority do not count. */
bool rule_is_the_librarys(Arena *arena, LibraryVersions *versions, const Program *program,
                          const char *name);

#endif
