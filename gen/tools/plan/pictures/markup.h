/* Text for HTML, SVG and Graphviz's HTML-like labels. */
#ifndef GEN_TOOLS_PLAN_PICTURES_MARKUP_H
#define GEN_TOOLS_PLAN_PICTURES_MARKUP_H

#include "gen/text/writer.h"

/* Markup as it is. A user's text must go through escaped() first. */
void write_markup(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* A user's text, safe as content and inside a quoted attribute. What is not printable, newlines
 * and tabs aside, becomes \xNN. */
const char *escaped(Arena *arena, const char *text);

/* A user's text on one line of at most `width` characters, not yet escaped. A longer one loses its
 * middle, since names tend to differ at their ends. */
const char *clipped(Arena *arena, const char *text, size_t width);

/* How many columns a text takes in a monospace font, erring on the wide side. */
size_t columns_of(const char *text);

#endif
