/* A plan as one line of steps, which is the shape of CUDA graph that starts and runs soonest. It
 * also lets all commands share temporary memory, as ggml's kernels assume. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_CHAIN_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_CHAIN_H

#include "runtime/graph/plan.h"

/* One fused command, or unfused ones that are neighbors in the graph too. The host gets those
 * together, so it may fuse or overlap them just as it would without Solder. */
typedef struct {
    Range commands;
    bool is_fused;
} Step;

typedef VECTOR(Step) Steps;

/* Makes each command wait for the one before. With `early`, the fused ones start early. Returns
 * false if memory runs out. */
bool solder_chain_plan(solder_plan *plan, bool early);

bool solder_list_steps(const solder_plan *plan, Pool *pool, Steps *steps);

/* The first id after `node` whose tensor computes something, or the graph's count. */
solder_id solder_next_compute_node(const solder_graph *graph, solder_id node);

/* ---- The edges of a recorded chain ---- */

typedef struct {
    const void *to; /* a node of the recording */
    int32_t after;  /* the step whose last node the edge leaves, or SOLDER_NONE */
    enum { EDGE_STAYS, EDGE_MUST_BE_FULL, EDGE_IS_IMPLIED } fate;
} ChainEdge;

/* Recording on two streams leaves edges that pass over steps, and the host asks for early launch
 * wherever it likes. Sets each edge's fate so that the graph is what the plan states. */
void solder_judge_edges(const solder_plan *plan, const Steps *steps, ChainEdge *edges,
                        size_t count);

#endif
