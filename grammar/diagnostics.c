#include "grammar/diagnostics.h"

#include <ctype.h>
#include <string.h>

Span whole_file(Arena *arena, const char *path)
{
    Source *source = NEW(arena, Source);
    source->path = source_name(path);
    return (Span){.source = source};
}

static bool same_place(Span a, Span b)
{
    return a.source == b.source && a.start == b.start && a.end == b.end;
}

static bool is_repeat(const Diagnostics *diagnostics, const Diagnostic *report)
{
    for (size_t i = 0; i < diagnostics->all.count; i++) {
        const Diagnostic *old = &diagnostics->all.at[i];
        if (old->severity == report->severity && same_place(old->span, report->span) &&
            strcmp(old->message, report->message) == 0)
            return true;
    }
    return false;
}

/* A repeated error is counted all the same: a stage knows that it failed by the count rising. */
static void report(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                   va_list arguments)
{
    diagnostics->errors += severity == SEVERITY_ERROR;
    if (severity != SEVERITY_NOTE) {
        /* Warnings may fill only half of the list, so that they never hide the first error. */
        const size_t limit = severity == SEVERITY_ERROR ? MAX_REPORTS : MAX_REPORTS / 2;
        diagnostics->last_dropped = diagnostics->all.count >= limit;
        diagnostics->overflowed |= diagnostics->last_dropped;
    }
    if (diagnostics->last_dropped)
        return;

    const Diagnostic new = {severity, span, arena_vformat(diagnostics->arena, format, arguments)};
    diagnostics->last_dropped = severity != SEVERITY_NOTE && is_repeat(diagnostics, &new);
    if (!diagnostics->last_dropped)
        APPEND(diagnostics->arena, &diagnostics->all, new);
}

void report_error(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
}

void report_warning(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SEVERITY_WARNING, span, format, arguments);
    va_end(arguments);
}

void report_note(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SEVERITY_NOTE, span, format, arguments);
    va_end(arguments);
}

enum { LONGEST_WORD = 63 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbors, whatever the case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            const bool differ =
                tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(cost[i - 1][j - 1] + differ, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void spelling_consider(Spelling *spelling, const char *candidate)
{
    const size_t length = strlen(spelling->word), other = strlen(candidate);
    if (length > LONGEST_WORD || other > LONGEST_WORD || strcmp(spelling->word, candidate) == 0)
        return;
    const size_t distance = edit_distance(spelling->word, length, candidate, other);
    const bool near = distance <= (length + 1) / 3;
    if (near && (!spelling->best || distance < spelling->distance)) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}

void report_spelling(Diagnostics *diagnostics, const Spelling *spelling)
{
    if (spelling->best)
        report_note(diagnostics, NOWHERE, "did you mean '%s'?", spelling->best);
}
