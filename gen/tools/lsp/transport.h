/* JSON-RPC messages, each after a Content-Length header. */
#ifndef GEN_TOOLS_LSP_TRANSPORT_H
#define GEN_TOOLS_LSP_TRANSPORT_H

#include "grammar/arena.h"

#include <jansson.h>
#include <stdio.h>

/* Returns false at the end of the input. Otherwise it sets either `*message`, which the caller
 * releases, or `*fault`. After a faulty header it finds the next one. */
bool read_message(Arena *arena, FILE *stream, json_t **message, const char **fault);

/* Releases the message. */
void write_message(FILE *stream, json_t *message);

/* A JSON string, with U+FFFD for each byte that is not UTF-8. */
json_t *json_text(Arena *arena, const char *text);

#endif
