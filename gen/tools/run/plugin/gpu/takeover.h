/* Runs the graphs that reach ggml's CUDA backend as recordings of their plans. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_TAKEOVER_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_TAKEOVER_H

#include "gen/tools/run/plugin/gpu/backend.h"

/* Stands in for `compute`, which gets whatever is not taken over. That is settled before any node
 * runs, so none runs twice. */
enum ggml_status solder_take_over(GpuBackend *backend, struct ggml_cgraph *graph,
                                  BackendCompute *compute);

#endif
