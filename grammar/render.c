/* Prints diagnostics for people. */
#include "grammar/diagnostics.h"
#include "grammar/text.h"

#include <stdlib.h>
#include <string.h>

/* How much of a long line is shown, in bytes on either side of the place. */
enum { BEFORE = 100, AFTER = 120 };

typedef struct {
    const char *word, *color;
} Label;

static const Label LABELS[] = {
    [SEVERITY_ERROR] = {"error", "\033[1;31m"},
    [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
    [SEVERITY_NOTE] = {"note", "\033[1;36m"},
};

/* The line on which a span starts, or the part of it that is near. */
static Span excerpt_of(Span span)
{
    const char *text = span.source->text;
    uint32_t start = span.start, end = span.start;
    while (start > 0 && text[start - 1] != '\n' && span.start - start < BEFORE)
        start--;
    while (end < span.source->length && text[end] != '\n' && end - span.start < AFTER)
        end += text_decode(text + end).length;
    return (Span){span.source, start, end};
}

static void print_excerpt(FILE *stream, Span excerpt)
{
    const char *text = excerpt.source->text;
    for (uint32_t i = excerpt.start; i < excerpt.end;) {
        const Character character = text_decode(text + i);
        if (character.code == '\t' || character_is_printable(character))
            fwrite(text + i, 1, character.length, stream);
        else
            fputc('?', stream);
        i += character.length;
    }
}

/* Tabs are copied, so that the caret lines up however wide they are. */
static void print_caret(FILE *stream, Span excerpt, Span span)
{
    const char *text = span.source->text;
    uint32_t i = excerpt.start;
    for (; i < span.start; i += text_decode(text + i).length)
        fputc(text[i] == '\t' ? '\t' : ' ', stream);
    fputc('^', stream);
    while ((i += text_decode(text + i).length) < span.end && i < excerpt.end)
        fputc('~', stream);
}

void print_marked_line(FILE *stream, Span span, const char *color)
{
    const Span excerpt = excerpt_of(span);
    const int margin = fprintf(stream, "%5u", span_position(span).line);
    fputs(" | ", stream);
    print_excerpt(stream, excerpt);
    fprintf(stream, "\n%*s | %s", margin, "", color);
    print_caret(stream, excerpt, span);
    fprintf(stream, "%s\n", *color ? "\033[0m" : "");
}

static void print_one(const Diagnostic *diagnostic, FILE *stream, bool color)
{
    const Span span = diagnostic->span;
    const Label label = LABELS[diagnostic->severity];
    const char *on = color ? label.color : "", *off = color ? "\033[0m" : "";
    const bool has_line = span.source && span.source->text;
    const Position at = has_line ? span_position(span) : (Position){0};

    if (span.source || diagnostic->severity != SEVERITY_NOTE) {
        print_text(stream, span.source ? span.source->path : "solder");
        if (has_line)
            fprintf(stream, ":%u:%u", at.line, at.column);
        fputs(": ", stream);
    }
    fprintf(stream, "%s%s:%s ", on, label.word, off);
    print_text(stream, diagnostic->message);
    fputc('\n', stream);
    if (has_line)
        print_marked_line(stream, span, on);
}

static int compare_places(const void *left, const void *right)
{
    const Diagnostic *a = *(const Diagnostic *const *)left, *b = *(const Diagnostic *const *)right;
    const int by_path = strcmp(a->span.source ? a->span.source->path : "",
                               b->span.source ? b->span.source->path : "");
    if (by_path != 0)
        return by_path;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return (a > b) - (a < b);
}

void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool color)
{
    const Diagnostic *all = diagnostics->all.at;
    const size_t total = diagnostics->all.count;
    const Diagnostic **heads = arena_alloc(diagnostics->arena, total, sizeof *heads);
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (i == 0 || all[i].severity != SEVERITY_NOTE)
            heads[count++] = &all[i];
    qsort(heads, count, sizeof *heads, compare_places);

    for (size_t i = 0; i < count; i++) {
        const Diagnostic *next = heads[i];
        do
            print_one(next++, stream, color);
        while (next < all + total && next->severity == SEVERITY_NOTE);
    }
    if (diagnostics->overflowed)
        fputs("note: there are more; mend these first\n", stream);
}
