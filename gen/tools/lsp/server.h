/* A language server. */
#ifndef GEN_TOOLS_LSP_SERVER_H
#define GEN_TOOLS_LSP_SERVER_H

#include "gen/check/load.h"

/* Answers messages until `exit` or the end of the input, and returns whether `shutdown` came first.
 * `use` looks beside a file, and then in `folders`. `exhausted` is as for an Arena. */
bool serve_editor(FILE *input, FILE *output, const PathList *folders, void (*exhausted)(void));

#endif
