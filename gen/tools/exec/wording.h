/* A comparison's report, in words. */
#ifndef GEN_TOOLS_EXEC_WORDING_H
#define GEN_TOOLS_EXEC_WORDING_H

#include "gen/tools/exec/plugin/exec.h"
#include "grammar/arena.h"

/* "group 3 (rule rms_mul, nodes 3, 5)", for the group of a command. */
const char *describe_group(Arena *arena, const solder_plan *plan, size_t command);

/* What went wrong, for any verdict but VERDICT_AGREES. */
const char *describe_fault(Arena *arena, const solder_plan *plan, const ExecReport *report);

/* "a, b, c" */
const char *join_words(Arena *arena, const char *const *words, size_t count);

#endif
