/* Splits a rule file into tokens. What lies between two tokens is white space and comments. */
#ifndef GRAMMAR_LEXER_H
#define GRAMMAR_LEXER_H

#include "grammar/diagnostics.h"
#include "grammar/parser.h" /* the TOKEN_ kinds, from lemon */

enum { TOKEN_END = 0 };

typedef struct {
    int kind; /* negative if it is malformed */
    Span span;
} Token;
typedef LIST(Token) TokenList;

/* The last token is TOKEN_END. The list is empty after reporting that the text is not UTF-8. */
TokenList tokenize(Diagnostics *diagnostics, const Source *source);

void report_malformed(Diagnostics *diagnostics, Token token);

#endif
