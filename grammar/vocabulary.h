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

/* 1 for an opening bracket of any shape, -1 for a closing one, and else 0. */
int token_nesting(int kind);

/* The kind that the parser should see. Where a keyword could also be a name, which lemon's
 * %fallback cannot settle, the tokens after it do. `token` is in a list from tokenize(). */
int token_kind_in_context(const Token *token);

#endif
