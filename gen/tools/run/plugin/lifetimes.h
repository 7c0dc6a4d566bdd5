/* The lifetimes that let one allocation serve both a graph's own order and its plan's. Whatever
 * then happens to the graph, its nodes can still run as the program listed them. */
#ifndef GEN_TOOLS_RUN_PLUGIN_LIFETIMES_H
#define GEN_TOOLS_RUN_PLUGIN_LIFETIMES_H

#include "runtime/base/pool.h"

#include <solder/ggml.h>

typedef VECTOR(solder_ggml_keep) Keeps;

/* Plans a graph or a slice before allocation, and appends what must be kept alive, in the order of
 * `until`. Appends nothing if planning fails. */
void solder_list_lifetimes(solder_ggml *fusion, struct ggml_cgraph *graph, Pool *pool,
                           Keeps *keeps);

#endif
