/* Which graphs and nodes Solder may take from a GPU's backend. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_POLICY_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_POLICY_H

#include "gen/tools/run/plugin/loaded_rules.h"

/* All that can be told without planning. GRAPH_TAKEN means that it is worth a plan. */
GraphOutcome solder_judge_graph(const LoadedRules *loaded, ggml_backend_t backend,
                                struct ggml_cgraph *graph);

/* Whether a node is part of an attention that is spelled out in products. Its sizes grow with the
 * cache, and a kernel is compiled for its sizes. */
bool solder_grows_with_cache(const struct ggml_tensor *node);

/* Whether ggml may wait for the GPU in the middle of a node, which cannot be recorded. */
bool solder_may_need_the_host(const struct ggml_tensor *node);

#endif
