/* A file's tokens with what the formatter must know of each: its part in the tree, and what the
 * author wrote before it. */
#ifndef GRAMMAR_PIECES_H
#define GRAMMAR_PIECES_H

#include "grammar/lexer.h"
#include "grammar/syntax.h"

/* Places to fold a long line, the best first. */
typedef enum {
    FOLD_COMMA, /* after it; the rest are before their operator */
    FOLD_OR,
    FOLD_CHOICE,
    FOLD_LOGICAL_OR,
    FOLD_LOGICAL_AND,
    FOLD_BITS,
    FOLD_COMPARISON,
    FOLD_SHIFT,
    FOLD_SUM,
    FOLD_PRODUCT,
    FOLD_NEVER
} Fold;

typedef struct Piece {
    int kind;
    Span span;
    Span gap; /* the white space and comments before it */
    Fold fold;
    const struct Piece *partner; /* of a bracket */

    bool starts_line; /* an item, a statement, or an entry of an op table */
    bool starts_expression;
    bool names_step;     /* the `y` of `y = …` */
    bool bounds_block;   /* a brace, but not one of `add{2,8}` */
    bool may_share_line; /* opens the body of an op table's item */
    bool spaced;         /* within a line, a space goes before it */

    /* Running totals over all earlier pieces. */
    size_t offset;        /* characters, were they all on one line */
    size_t forced_breaks; /* comments, and line breaks that follow '(' or '[' */
} Piece;

/* Returns the first piece. The last is TOKEN_END, and has the comments that end the file. */
const Piece *split_into_pieces(Diagnostics *diagnostics, const File *file);

bool gap_has_newline(const Piece *piece);
bool gap_has_blank_line(const Piece *piece);

#endif
