/* What the graph and plan writers share. They print straight to the stream, and so need no memory
 * in proportion to the file. */
#ifndef SOLDER_JSON_WRITER_H
#define SOLDER_JSON_WRITER_H

#include <solder/base.h>
#include <stdio.h>

/* Writes any bytes as a JSON string: one that is not UTF-8 becomes U+FFFD. */
void solder_json_put_string(FILE *file, const char *text);

/* Writes `,"key":[…]`. */
void solder_json_put_sizes(FILE *file, const char *key, const int64_t *sizes, size_t count);

/* Go before an element: of a list on one line, and of a list with a line for each. */
static inline const char *solder_json_comma(size_t index)
{
    return index > 0 ? "," : "";
}

static inline const char *solder_json_new_line(size_t index)
{
    return index > 0 ? ",\n" : "\n";
}

/* Ends the top-level object, flushes the stream, and reports any error that it met. */
solder_status solder_json_finish(FILE *file, solder_error *error);

#endif
