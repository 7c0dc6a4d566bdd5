/* Graphs and plans as JSON files. Link libsolder-json and jansson. */
#ifndef SOLDER_JSON_H
#define SOLDER_JSON_H

#include <solder/plan.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most bytes in a file, and in any one of its tensors, commands or other values. */
enum { SOLDER_JSON_MAX_FILE = 1 << 30, SOLDER_JSON_MAX_VALUE = 1 << 26 };

/* Each reader takes a stream, which it reads to the end and leaves open, or `length` bytes of text.
 * On failure it stores NULL, and the message names the line or the tensor, but not the file. */

/* Refuses a graph of another dialect. `allocator` may be NULL. */
solder_status solder_json_read_graph(FILE *file, const solder_dialect *dialect,
                                     const solder_allocator *allocator, solder_graph **graph,
                                     solder_error *error);
solder_status solder_json_parse_graph(const char *text, size_t length,
                                      const solder_dialect *dialect,
                                      const solder_allocator *allocator, solder_graph **graph,
                                      solder_error *error);

/* These check the file's form only: pass the plan to solder_verify() before any other use. A file
 * names its kernels, so a fused command's kernel number is always SOLDER_KERNEL_FIRST. */
solder_status solder_json_read_plan(FILE *file, const solder_graph *graph, solder_plan **plan,
                                    solder_error *error);
solder_status solder_json_parse_plan(const char *text, size_t length, const solder_graph *graph,
                                     solder_plan **plan, solder_error *error);

/* The same input gives the same bytes. Both flush the stream, and return SOLDER_FAILED if it
 * reports an error. */
solder_status solder_json_write_graph(FILE *file, const solder_graph *graph, solder_error *error);
solder_status solder_json_write_plan(FILE *file, const solder_plan *plan, solder_error *error);

#ifdef __cplusplus
}
#endif

#endif
