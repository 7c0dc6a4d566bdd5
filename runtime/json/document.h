/* A file's top-level object. A parsed tensor takes over ten times the room of its text, so the long
 * lists are only outlined at first, and jansson then parses one element at a time. */
#ifndef SOLDER_JSON_DOCUMENT_H
#define SOLDER_JSON_DOCUMENT_H

#include "runtime/base/pool.h"
#include "runtime/json/reader.h"

enum { FORMAT_VERSION = 1 };

typedef struct {
    const char *key;
    const char *noun; /* what a message calls one element */
    size_t limit;
    bool optional;
    const char *start; /* set by solder_json_open(): its bracket, or NULL if it is absent */
    size_t count;
} LongList;

typedef struct {
    Reader reader;
    const char *text, *end;
    json_t *header; /* every member but the long lists */
} Document;

typedef VECTOR(char) Text;

/* Reads a stream to its end, unless it is past the limit or plainly not a JSON object. */
solder_status solder_json_load(FILE *file, Pool *pool, Text *text, solder_error *error);

/* Outlines the text, and checks its format and version. Close the document whatever the result. */
bool solder_json_open(Document *document, const char *text, size_t length, const char *format,
                      LongList *lists, size_t list_count);
solder_status solder_json_close(Document *document);

/* Hands over each element of a list, which must be an object, until `read` returns false. */
bool solder_json_each(Document *document, const LongList *list,
                      bool (*read)(void *context, const json_t *element), void *context);

#endif
