/* The words that could stand at the cursor. The editor picks those that fit what is typed. */
#ifndef GEN_TOOLS_LSP_COMPLETION_H
#define GEN_TOOLS_LSP_COMPLETION_H

#include "gen/tools/lsp/cursor.h"

/* An array of CompletionItems. */
json_t *list_completions(const Cursor *cursor);

#endif
