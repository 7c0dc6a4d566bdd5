/* The text of a rule file, and places in it. */
#ifndef GRAMMAR_SOURCE_H
#define GRAMMAR_SOURCE_H

#include "grammar/arena.h"

#include <stdint.h>

enum { MAX_SOURCE_BYTES = 4 << 20 };

typedef struct {
    const char *path;
    const char *text; /* followed by a zero byte; may hold others */
    size_t length;
} Source;

typedef struct {
    const Source *source;
    uint32_t start, end;
} Span;

typedef struct {
    unsigned line, column; /* from 1; columns count characters */
} Position;

/* Copies text, dropping a byte-order mark and turning CRLF and CR into LF. */
const Source *source_from_text(Arena *arena, const char *path, const char *text, size_t length);

/* Reads a file, or standard input for "-". On failure returns NULL and sets `*cause`. */
const Source *source_read(Arena *arena, const char *path, const char **cause);

/* How messages name a path: "-" is "<stdin>". */
const char *source_name(const char *path);

Position span_position(Span span);
Span span_join(Span first, Span last);
char *span_text(Arena *arena, Span span);

#endif
