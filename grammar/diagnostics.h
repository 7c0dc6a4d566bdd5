/* Faults in rule files, collected as data and printed at the end. */
#ifndef GRAMMAR_DIAGNOSTICS_H
#define GRAMMAR_DIAGNOSTICS_H

#include "grammar/source.h"

#include <stdio.h>

enum { MAX_REPORTS = 200 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct {
    Severity severity;
    Span span; /* its source is NULL if it has no place */
    const char *message;
} Diagnostic;

/* Zero it and set `arena`. */
typedef struct {
    Arena *arena;
    LIST(Diagnostic) all; /* a note belongs to the error or warning before it */
    size_t errors;        /* repeated and dropped ones too */
    bool last_dropped;    /* and so are its notes */
    bool overflowed;      /* some were dropped for lack of room */
} Diagnostics;

#define NOWHERE ((Span){0})

/* The place of a fault in a file whose text is not at hand, such as a graph. */
Span whole_file(Arena *arena, const char *path);

/* The same message at the same place is kept once, since a pattern is checked at each use. */
void report_error(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3, 4);

/* Advice on the last report, with a second place or NOWHERE. */
void report_note(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3, 4);

/* Finds the candidate nearest to a mistyped word. Zero it and set `word`. */
typedef struct {
    const char *word;
    const char *best;
    size_t distance;
} Spelling;

void spelling_consider(Spelling *spelling, const char *candidate);

/* Adds the note "did you mean 'best'?", if any candidate was near enough. */
void report_spelling(Diagnostics *diagnostics, const Spelling *spelling);

/* Prints a span's line, and a caret beneath it. `color` is an escape sequence, or "". */
void print_marked_line(FILE *stream, Span span, const char *color);

/* Prints `file:line:col: error: …`, the line and a caret, in order of place. */
void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool color);

#endif
