/* What surrounds a place in a document. It goes by tokens, since the line that is being typed
 * seldom parses. */
#ifndef GEN_TOOLS_LSP_CURSOR_H
#define GEN_TOOLS_LSP_CURSOR_H

#include "gen/check/rule.h"
#include "gen/tools/lsp/document.h"

typedef struct {
    Arena *arena;
    const Document *document;
    const Token *first, *end; /* the tokens of its item */
    const Token *at;          /* the word under it, or else the next token */
    bool on_word;
    bool in_comment; /* or in a string */
} Cursor;

/* Returns false if the document has no tokens. */
bool place_cursor(Arena *arena, const Document *document, uint32_t offset, Cursor *cursor);

const char *token_text(const Cursor *cursor, const Token *token);

/* The kind of the token so many before `token` in the item, or TOKEN_END. */
int kind_before(const Cursor *cursor, const Token *token, int count);

/* The bracket that is open at a token, or NULL. */
const Token *bracket_around(const Cursor *cursor, const Token *token);

/* Whether a word names an op or a pattern that is applied, as in `f(` or `f|g?(`. */
bool is_callee(const Token *word);

/* The `name` of `name = …` among the item's statements, or NULL. */
const Token *find_step(const Cursor *cursor, const char *name);

/* In the document or the files that it uses; or NULL. */
const Item *find_item(const Cursor *cursor, ItemKind kind, const char *name);

/* The ops whose attributes `name.` has, and those that a call's parenthesis belongs to. */
OpList ops_of_name(const Cursor *cursor, const char *name);
OpList ops_of_call(const Cursor *cursor, const Token *parenthesis);

#endif
