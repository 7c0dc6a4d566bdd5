/* Which nodes a fused kernel may take from ggml's CPU backend. */
#ifndef GEN_TOOLS_RUN_PLUGIN_POLICY_H
#define GEN_TOOLS_RUN_PLUGIN_POLICY_H

#include <ggml.h>

/* By name, since the program's ggml may number its ops otherwise. */
bool solder_is_op(const struct ggml_tensor *node, const char *name);

/* Whether each operand's bytes are what its type and strides say. ggml repacks some weights as it
 * loads them, and only its own products can read those. */
bool solder_has_plain_operands(const struct ggml_tensor *node);

/* Whether ggml computes the node faster, at its size, than a fused kernel would. */
bool solder_is_faster_in_ggml(const struct ggml_tensor *node);

/* Whether fusion is unlikely to save, in one run, what planning the graph costs. */
bool solder_is_too_small_to_plan(struct ggml_cgraph *graph);

#endif
