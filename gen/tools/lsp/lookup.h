/* What the word under the cursor means, for hover and for go to definition. */
#ifndef GEN_TOOLS_LSP_LOOKUP_H
#define GEN_TOOLS_LSP_LOOKUP_H

#include "gen/tools/lsp/cursor.h"

typedef struct {
    const char *text; /* NULL if the word means nothing that is known */
    Span definition;  /* NOWHERE for what the language itself defines */
} Meaning;

Meaning look_up_word(const Cursor *cursor);

/* The language's own words that are no keywords. Each list ends in {0}. */
typedef struct {
    const char *word, *meaning;
} Definition;
extern const Definition FIELDS[], QUALIFIERS[], FUNCTIONS[];

#endif
