/* Makes the edges of a captured CUDA graph those that its plan states. */
#ifndef GEN_TOOLS_RUN_PLUGIN_CUDA_EDGES_H
#define GEN_TOOLS_RUN_PLUGIN_CUDA_EDGES_H

#include "gen/tools/run/plugin/gpu/driver.h"

#include <cuda_runtime_api.h>

/* A node that the stream was waiting for once a step had been captured. */
typedef struct {
    cudaGraphNode_t node;
    int32_t step;
} Tail;

typedef VECTOR(Tail) Tails;

/* `tails` are in the order of their steps. Counts the edges in `facts`. */
cudaError_t solder_settle_edges(cudaGraph_t graph, const Script *script, const Tails *tails,
                                Pool *pool, RecordingFacts *facts);

#endif
