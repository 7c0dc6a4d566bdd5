/* UTF-8, and text that is safe to show. */
#ifndef GRAMMAR_TEXT_H
#define GRAMMAR_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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

/* Prints a user's text, with \xNN for each byte of a character that is not printable. */
void print_text(FILE *stream, const char *text);

/* "s", or "" for 1. */
const char *plural(size_t count);

#endif
