/* The protocol's places: URIs, and positions that count UTF-16 code units from 0. */
#ifndef GEN_TOOLS_LSP_PLACES_H
#define GEN_TOOLS_LSP_PLACES_H

#include "grammar/source.h"

#include <jansson.h>

/* A URI that is not a file's gets a path in a folder that does not exist. */
const char *path_of_uri(Arena *arena, const char *uri);
const char *uri_of_path(Arena *arena, const char *path);

json_t *range_of(Span span);

/* A position past the end of its line, or of the text, is that end. False if it is no position. */
bool offset_of(const Source *source, const json_t *position, uint32_t *offset);

#endif
