/* Whether two rules, from different sets, mean the same. */
#ifndef GEN_TOOLS_EXEC_MEANING_H
#define GEN_TOOLS_EXEC_MEANING_H

#include "gen/check/rule.h"

/* Whether both programs have a rule of that name, and it becomes the same C for the same op table.
 * Comments, layout and priority do not count. */
bool rule_means_the_same(Arena *arena, const Program *a, const Program *b, const char *name);

#endif
