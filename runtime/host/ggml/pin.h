/* ggml's allocator frees a tensor after the last node that has it as an operand, and has no other
 * way to be told of a lifetime. A pin is an empty node that has operands and never runs. */
#ifndef SOLDER_HOST_GGML_PIN_H
#define SOLDER_HOST_GGML_PIN_H

#include <ggml.h>
#include <solder/ggml.h>
#include <string.h>

enum { MOST_IN_A_PIN = GGML_MAX_SRC - 1 }; /* as ggml_custom_4d() has it */

#define PIN_NAME "solder keep-alive"

static inline bool solder_is_pin(const struct ggml_tensor *tensor)
{
    return tensor->ne[0] == 0 && strcmp(tensor->name, PIN_NAME) == 0;
}

int solder_count_pins(const solder_ggml_keep *keeps, size_t count);

struct ggml_tensor *solder_new_pin(struct ggml_context *context, struct ggml_tensor **operands,
                                   int count);

/* As solder_ggml_pin(), for any keeps in order. The copy and its context have room for one more. */
struct ggml_cgraph *solder_copy_with_pins(struct ggml_cgraph *graph, const solder_ggml_keep *keeps,
                                          size_t count, struct ggml_context **context);

#endif
