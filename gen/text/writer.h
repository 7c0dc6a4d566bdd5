/* Builds indented source text in an arena. */
#ifndef GEN_TEXT_WRITER_H
#define GEN_TEXT_WRITER_H

#include "grammar/source.h"

/* Zero it and set `arena`. */
typedef struct {
    Arena *arena;
    char *text;
    size_t length, capacity;
    unsigned depth; /* of indentation */
} Writer;

/* One line at the current depth. A long one is folded after a comma or before an operator. */
void write_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* A line after which the depth grows, and one before which it shrinks. */
void write_open(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void write_close(Writer *writer, const char *text);

/* An empty line, unless there is one already or a block has just opened. */
void write_gap(Writer *writer);

/* Text as it is. */
void write_raw(Writer *writer, const char *text);

const char *writer_text(const Writer *writer);

/* The bytes [start, end) of a writer's text. */
typedef struct {
    size_t start, end;
} Stretch;

/* A user's text, as a C string literal and as the inside of a block comment. Nothing in it can
 * end the one or the other, splice a line or form a trigraph. */
const char *c_string(Arena *arena, const char *text);
const char *c_comment_text(Arena *arena, const char *text);

/* A float literal, with the fewest digits that give the same float back. */
const char *c_float(Arena *arena, float real);

/* Quotes source lines in a block comment. */
void write_quote(Writer *writer, Span span);

#endif
