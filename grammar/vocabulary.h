/* The keywords and symbols of the language. */
#ifndef GRAMMAR_VOCABULARY_H
#define GRAMMAR_VOCABULARY_H

#include "grammar/lexer.h"

/* In the order in which parser.y declares them. */
enum { FIRST_KEYWORD = TOKEN_USE, LAST_KEYWORD = TOKEN_SLICES, TOKEN_KINDS = TOKEN_LBRACKET + 1 };

/* The kind of a keyword or a symbol, or else TOKEN_NAME. */
int token_kind_of(const char *text, size_t length);

/* How a keyword or a symbol is written; NULL for other kinds. */
const char *token_spelling(int kind);

bool token_is_keyword(int kind);

/* A name or a keyword. */
bool token_is_word(int kind);

/* Whether a token is written as this word. */
bool token_is(const Token *token, const char *text);

/* Whether only white space is before it on its line. */
bool token_starts_line(const Token *token);

/* Whether it looks like the start of an item, whatever came before. `token` is in a list. */
bool token_starts_item(const Token *token);

/* 1 for an opening bracket of any shape, -1 for a closing one, and else 0. */
int token_nesting(int kind);

/* The bracket that is open at a token, looking back as far as `first`; or NULL. */
const Token *token_open_bracket(const Token *first, const Token *token);

/* The kind that the parser should see. Where a keyword could also be a name, which lemon's
 * %fallback cannot settle, the tokens after it do. `token` is in a list from tokenize(). */
int token_kind_in_context(const Token *token);

#endif
