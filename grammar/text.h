/* UTF-8, and text that is safe to show. */
#ifndef GRAMMAR_TEXT_H
#define GRAMMAR_TEXT_H

#include "grammar/arena.h"

#include <stdint.h>

typedef struct {
    uint32_t code; /* or the stray byte */
    unsigned length;
    bool valid;
} Character;

/* The first character of a text that is followed by a zero byte. */
Character text_decode(const char *text);

/* The number of characters. A stray byte counts as one. */
size_t text_width(const char *text, size_t length);

/* False for what could steer a terminal or hide text: controls, direction marks, stray bytes. */
bool character_is_printable(Character character);

/* A copy in which each byte of a character that is not printable reads \xNN. */
const char *text_printable(Arena *arena, const char *text);

#endif
