#include "gen/tools/plan/pictures/markup.h"

#include "grammar/text.h"

#include <string.h>

void write_markup(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_raw(writer, arena_vformat(writer->arena, format, arguments));
    va_end(arguments);
}

/* XML, and so Graphviz, refuses U+FFFE and U+FFFF. */
static bool is_showable(Character character)
{
    return character_is_printable(character) && character.code != 0xfffe &&
           character.code != 0xffff;
}

/* Spells out each byte of what is neither showable nor among `kept`. */
static const char *visible(Arena *arena, const char *text, const char *kept)
{
    char *result = arena_alloc(arena, strlen(text) + 1, sizeof "\\xNN" - 1), *end = result;
    while (*text) {
        const Character character = text_decode(text);
        const char *format = is_showable(character) || strchr(kept, *text) ? "%c" : "\\x%02x";
        for (unsigned i = 0; i < character.length; i++)
            end += sprintf(end, format, (unsigned char)*text++);
    }
    return result;
}

const char *escaped(Arena *arena, const char *text)
{
    static const char SPECIAL[] = "&<>\"";
    static const char *const ENTITIES[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    text = visible(arena, text, "\n\t");
    if (!strpbrk(text, SPECIAL))
        return text;

    char *result = arena_alloc(arena, strlen(text) + 1, sizeof "&quot;" - 1), *end = result;
    for (; *text; text++) {
        const char *special = strchr(SPECIAL, *text);
        if (special)
            end = stpcpy(end, ENTITIES[special - SPECIAL]);
        else
            *end++ = *text;
    }
    return result;
}

static const char *after_characters(const char *text, size_t count)
{
    while (count-- > 0)
        text += text_decode(text).length;
    return text;
}

const char *clipped(Arena *arena, const char *text, size_t width)
{
    text = visible(arena, text, "");
    const size_t length = text_width(text, strlen(text));
    if (length <= width)
        return text;
    const size_t head = (width - 1) / 2, tail = width - 1 - head;
    return arena_format(arena, "%.*s…%s", (int)(after_characters(text, head) - text), text,
                        after_characters(text, length - tail));
}

size_t columns_of(const char *text)
{
    enum { FIRST_WIDE = 0x1100, ELLIPSIS = 0x2026 };
    size_t columns = 0;
    while (*text) {
        const Character character = text_decode(text);
        columns += character.code >= FIRST_WIDE && character.code != ELLIPSIS ? 2 : 1;
        text += character.length;
    }
    return columns;
}
