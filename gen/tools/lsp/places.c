#include "gen/tools/lsp/places.h"

#include "grammar/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char FILE_SCHEME[] = "file:";

/* Editors write file:///a, file://localhost/a or file:/a. */
static const char *find_path(const char *uri)
{
    if (strncasecmp(uri, FILE_SCHEME, strlen(FILE_SCHEME)) != 0)
        return NULL;
    const char *rest = uri + strlen(FILE_SCHEME);
    return strncmp(rest, "//", 2) == 0 ? strchr(rest + 2, '/') : *rest == '/' ? rest : NULL;
}

const char *path_of_uri(Arena *arena, const char *uri)
{
    const char *from = find_path(uri);
    if (!from)
        return arena_format(arena, "<unsaved>/%s", uri);
    char *path = arena_alloc(arena, strlen(from) + 1, 1);
    for (char *to = path; *from; to++) {
        const bool escaped =
            from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = (char)(escaped ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += escaped ? 3 : 1;
    }
    return path;
}

const char *uri_of_path(Arena *arena, const char *path)
{
    char absolute[PATH_MAX];
    if (path[0] != '/' && realpath(path, absolute))
        path = absolute;
    const char *uri = "file://";
    for (; *path; path++) {
        const unsigned char c = (unsigned char)*path;
        uri = arena_format(arena, isalnum(c) || strchr("/-._~", c) ? "%s%c" : "%s%%%02X", uri, c);
    }
    return uri;
}

static unsigned units_of(Character character)
{
    return character.code > 0xffff ? 2 : 1;
}

static json_t *position_of(const Source *source, uint32_t offset)
{
    const char *at = source->text, *end = at + offset;
    json_int_t line = 0, units = 0;
    for (const char *next; (next = memchr(at, '\n', (size_t)(end - at))); at = next + 1)
        line++;
    for (Character character; at < end; at += character.length) {
        character = text_decode(at);
        units += units_of(character);
    }
    return json_pack("{sIsI}", "line", line, "character", units);
}

json_t *range_of(Span span)
{
    return json_pack("{soso}", "start", position_of(span.source, span.start), "end",
                     position_of(span.source, span.end));
}

bool offset_of(const Source *source, const json_t *position, uint32_t *offset)
{
    const json_t *line = json_object_get(position, "line");
    const json_t *column = json_object_get(position, "character");
    if (!json_is_integer(line) || !json_is_integer(column) || json_integer_value(line) < 0 ||
        json_integer_value(column) < 0)
        return false;
    const char *at = source->text, *end = at + source->length;
    for (json_int_t left = json_integer_value(line); left > 0 && at < end; at++)
        left -= *at == '\n';
    for (json_int_t left = json_integer_value(column); left > 0 && at < end && *at != '\n';) {
        const Character character = text_decode(at);
        left -= units_of(character);
        at += character.length;
    }
    *offset = (uint32_t)(at - source->text);
    return true;
}
