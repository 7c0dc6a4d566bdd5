/* A source file of the runtime as a list of its declarations, each with the comment above it. Like
 * declarations.h, this knows the runtime's plain style and is no C parser. */
#ifndef GEN_TOOLS_GEN_ITEMS_H
#define GEN_TOOLS_GEN_ITEMS_H

#include "gen/text/names.h"
#include "gen/tools/gen/declarations.h"

typedef enum { SOURCE_INCLUDE, SOURCE_FUNCTION, SOURCE_PROTOTYPE, SOURCE_OTHER } SourceItemKind;

typedef struct {
    SourceItemKind kind;
    const char *comment; /* or "" */
    const char *text;
    bool follows_gap;
    DeclarationList names;
} SourceItem;
typedef LIST(SourceItem) SourceItemList;

/* Leaves out the include guard, `extern "C"`, comments that stand alone, and the lines from
 * `#ifndef MACRO` to `#endif` for each macro in `defined`. Other conditions on a SOLDER_WITHOUT_
 * macro go, and their lines stay. */
SourceItemList split_source(Arena *arena, const char *text, const Names *defined);

/* The next word of C code at or after `text`, outside comments and strings; or NULL. */
const char *next_word(const char *text, size_t *length);

#endif
