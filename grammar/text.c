#include "grammar/text.h"

Character text_decode(const char *text)
{
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const Character stray = {bytes[0], 1, false};
    if (bytes[0] < 0x80)
        return (Character){bytes[0], 1, true};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return stray;

    const unsigned length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (unsigned i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return stray;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < LEAST[length] || code > 0x10ffff || is_surrogate)
        return stray;
    return (Character){code, length, true};
}

size_t text_width(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i += text_decode(text + i).length)
        width++;
    return width;
}

bool character_is_printable(Character character)
{
    const uint32_t code = character.code;
    const bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    const bool sets_direction =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return character.valid && !is_control && !sets_direction;
}

void print_text(FILE *stream, const char *text)
{
    while (*text) {
        const Character character = text_decode(text);
        const char *format = character_is_printable(character) ? "%c" : "\\x%02x";
        for (unsigned i = 0; i < character.length; i++)
            fprintf(stream, format, (unsigned char)*text++);
    }
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
