/* Typed access to parsed JSON. A call that finds a fault reports it, naming the place that the
 * reader is at, and returns false. */
#ifndef SOLDER_JSON_READER_H
#define SOLDER_JSON_READER_H

#include "runtime/base/error.h"

#include <jansson.h>
#include <solder/graph.h>

typedef struct {
    solder_error *error;
    solder_status status;
    const char *noun; /* of the list element being read, as in "tensor"; NULL outside a list */
    size_t index;
    const char *name; /* the element's, or NULL */
} Reader;

/* Always return false. */
bool solder_json_fail(Reader *reader, solder_status status, const char *format, ...)
    SOLDER_PRINTF(3, 4);
bool solder_json_fail_memory(Reader *reader);

/* `key` says where the value came from. A NULL value is reported as missing. */
bool solder_json_expect(Reader *reader, const json_t *value, const char *key, json_type kind);
bool solder_json_integer(Reader *reader, const json_t *value, const char *key, int64_t least,
                         int64_t most, int64_t *result);
bool solder_json_index(Reader *reader, const json_t *value, const char *key, int32_t least,
                       int32_t *result);
bool solder_json_list(Reader *reader, const json_t *value, const char *key, size_t least,
                      size_t most);

/* A string that means something, and so holds no NUL. */
bool solder_json_word(Reader *reader, const json_t *value, const char *key, const char **result);

/* Reads a list of exactly `count` sizes or offsets. */
bool solder_json_sizes(Reader *reader, const json_t *object, const char *key, size_t count,
                       int64_t *result);

/* Returns NULL for a key that is absent or null. */
const json_t *solder_json_optional(const json_t *object, const char *key);

/* An absent flag is false, and absent text is empty. Text ends at its first NUL. */
bool solder_json_flag(Reader *reader, const json_t *object, const char *key, bool *result);
bool solder_json_text(Reader *reader, const json_t *object, const char *key, const char **result);

/* Reads the "type" key as one of a dialect's. */
bool solder_json_type(Reader *reader, const json_t *object, const solder_dialect *dialect,
                      solder_type *result);

#endif
