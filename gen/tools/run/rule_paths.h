/* A GPU's kernels are written in the program's own process, from rules that it reads again. */
#ifndef GEN_TOOLS_RUN_RULE_PATHS_H
#define GEN_TOOLS_RUN_RULE_PATHS_H

#include "gen/check/load.h"
#include "gen/tools/preload/shared_state.h"

typedef struct {
    PathList rules;   /* none for the built-in ones */
    PathList folders; /* where `use` looks */
    const char *kernel_file;
} RulePaths;

/* `library` is what was read from them, or NULL for the built-in rules. Shares nothing if they are
 * too long or came from standard input. */
void share_rule_paths(Arena *arena, const RulePaths *paths, const Library *library,
                      SharedState *shared);

/* The rules as the command had them, or NULL after reporting why not. */
const Library *load_shared_rules(Diagnostics *diagnostics, const SharedState *shared);

#endif
