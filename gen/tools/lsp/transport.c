#include "gen/tools/lsp/transport.h"

#include "grammar/source.h"
#include "grammar/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The largest file fits, with every byte escaped. */
enum { LINE_TAIL = 128, LARGEST_MESSAGE = 8 * MAX_SOURCE_BYTES };

static const char LENGTH_FIELD[] = "Content-Length:";

/* Keeps the end of a long line, since the rest of a broken message may come before a header. */
static bool read_line(FILE *stream, char line[2 * LINE_TAIL + 1])
{
    size_t length = 0;
    int c;
    while ((c = getc(stream)) != EOF && c != '\n') {
        if (length == (size_t)2 * LINE_TAIL)
            memmove(line, line + LINE_TAIL, length = LINE_TAIL);
        if (c != '\r')
            line[length++] = (char)(c ? c : ' ');
    }
    line[length] = '\0';
    return c != EOF;
}

/* The value of the line's Content-Length, or -1. */
static long long length_in(const char *line)
{
    for (; *line; line++) {
        if (strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)) != 0)
            continue;
        char *end;
        const long long length = strtoll(line + strlen(LENGTH_FIELD), &end, 10);
        if (end > line + strlen(LENGTH_FIELD) && !end[strspn(end, " \t")])
            return length;
    }
    return -1;
}

static bool read_header(FILE *stream, long long *length)
{
    char line[2 * LINE_TAIL + 1];
    *length = -1;
    for (bool started = false; read_line(stream, line); started |= line[0] != '\0') {
        if (started && !line[0])
            return true;
        if (length_in(line) >= 0)
            *length = length_in(line);
    }
    return false;
}

bool read_message(Arena *arena, FILE *stream, json_t **message, const char **fault)
{
    *message = NULL;
    long long length;
    if (!read_header(stream, &length))
        return false;
    if (length < 0 || length > LARGEST_MESSAGE) {
        *fault = length < 0 ? "the header has no valid Content-Length"
                            : arena_format(arena, "the message is larger than the limit of %d MiB",
                                           LARGEST_MESSAGE >> 20);
        return true;
    }
    char *body = arena_alloc(arena, (size_t)length + 1, 1);
    if (fread(body, 1, (size_t)length, stream) != (size_t)length)
        return false;
    json_error_t error;
    *message = json_loadb(body, (size_t)length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!*message)
        *fault = arena_format(arena, "the message is not JSON: %s", error.text);
    return true;
}

void write_message(FILE *stream, json_t *message)
{
    char *body = json_dumps(message, JSON_COMPACT);
    if (body)
        fprintf(stream, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    fflush(stream);
    free(body);
    json_decref(message);
}

json_t *json_text(Arena *arena, const char *text)
{
    static const char REPLACEMENT[] = "\xef\xbf\xbd";
    char *clean = arena_alloc(arena, strlen(text) + 1, strlen(REPLACEMENT));
    size_t length = 0;
    while (*text) {
        const Character character = text_decode(text);
        const size_t bytes = character.valid ? character.length : strlen(REPLACEMENT);
        memcpy(clean + length, character.valid ? text : REPLACEMENT, bytes);
        length += bytes;
        text += character.length;
    }
    return json_stringn(clean, length);
}
