/* A file that is open in the editor, and what the compiler makes of it. */
#ifndef GEN_TOOLS_LSP_DOCUMENT_H
#define GEN_TOOLS_LSP_DOCUMENT_H

#include "gen/check/load.h"
#include "grammar/lexer.h"

#include <jansson.h>

/* Zero it and set `arena.exhausted`. */
typedef struct {
    json_t *uri, *text; /* strings, of which it holds a reference */
    json_t *version;    /* likewise; or NULL */
    bool edited;        /* since it was opened or saved; then the slow checks wait */
    bool stale;         /* an edit may have been lost, so the editor may have another text */

    /* The rest is set by analyze_document(), and lasts until the next time. */
    Arena arena;
    const Source *source;
    TokenList tokens; /* empty if it is not text */
    PartialLibrary loaded;
    const OpTable *table; /* the installed one if its own has faults; or NULL */
    Diagnostics diagnostics;
} Document;
typedef LIST(Document *) DocumentList;

/* `open` holds it, and the others whose text stands in for their files. */
void analyze_document(Document *document, const DocumentList *open, const PathList *folders);

/* Whether its analysis depends on that file, or might if the file were there. */
bool document_uses(const Document *document, const char *path);

/* As textDocument/publishDiagnostics lists them. */
json_t *list_diagnostics(Arena *arena, const Document *document);

/* A Location, for a span of its own text or of a file that it uses. */
json_t *location_of(Arena *arena, const Document *document, Span span);

#endif
