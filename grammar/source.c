#include "grammar/source.h"

#include "grammar/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

const Source *source_from_text(Arena *arena, const char *path, const char *text, size_t length)
{
    const size_t mark = sizeof BYTE_ORDER_MARK - 1;
    const bool marked = length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0;

    char *clean = arena_alloc(arena, length + 1, 1);
    size_t kept = 0;
    for (size_t i = marked ? mark : 0; i < length; i++) {
        if (text[i] != '\r')
            clean[kept++] = text[i];
        else if (i + 1 == length || text[i + 1] != '\n')
            clean[kept++] = '\n';
    }

    Source *source = NEW(arena, Source);
    *source = (Source){arena_text(arena, path, strlen(path)), clean, kept};
    return source;
}

const char *source_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

/* Stops just past the limit, since a stream may have no end. */
static Source read_stream(Arena *arena, FILE *stream)
{
    char *text = "";
    size_t length = 0;
    for (size_t room = 4096;; room *= 2) {
        text = memcpy(arena_alloc(arena, room + 1, 1), text, length);
        length += fread(text + length, 1, room - length, stream);
        if (length < room || length > MAX_SOURCE_BYTES)
            return (Source){.text = text, .length = length};
    }
}

const Source *source_read(Arena *arena, const char *path, const char **cause)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!stream) {
        *cause = strerror(errno);
        return NULL;
    }
    const Source saved = read_stream(arena, stream);
    *cause = ferror(stream) ? strerror(errno) : NULL;
    if (stream != stdin)
        fclose(stream);
    if (saved.length > MAX_SOURCE_BYTES)
        *cause =
            arena_format(arena, "it is larger than the limit of %d MiB", MAX_SOURCE_BYTES >> 20);
    return *cause ? NULL : source_from_text(arena, source_name(path), saved.text, saved.length);
}

Position span_position(Span span)
{
    const char *line = span.source->text, *start = line + span.start;
    unsigned number = 1;
    for (const char *end; (end = memchr(line, '\n', (size_t)(start - line))); line = end + 1)
        number++;
    return (Position){number, 1 + (unsigned)text_width(line, (size_t)(start - line))};
}

Span span_join(Span first, Span last)
{
    return (Span){first.source, first.start, last.end};
}

char *span_text(Arena *arena, Span span)
{
    return arena_text(arena, span.source ? span.source->text + span.start : "",
                      span.end - span.start);
}
