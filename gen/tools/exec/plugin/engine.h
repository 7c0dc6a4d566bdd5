/* Has ggml compute nodes that belong to no graph of its own making. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_ENGINE_H
#define GEN_TOOLS_EXEC_PLUGIN_ENGINE_H

#include "runtime/host/ggml/abi.h"

#include <ggml-cpu.h>

/* Checks the layouts of the ggml in the process, and starts it. Call it before all else here. */
solder_status engine_initialize(solder_error *error);
const GgmlAbi *engine_abi(void);
uint32_t engine_release(void);
bool engine_has_type(const char *name);

/* For one thread at a time. Engines share nothing, so each worker may have its own. */
typedef struct {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    ggml_backend_t backend; /* unlike a ggml_cplan, it has no layout to depend on */
} Engine;

/* Returns false if memory runs out. Close it either way; closing accepts all zeros. */
bool engine_open(Engine *engine, size_t most_nodes);
void engine_close(Engine *engine);

/* These compute the nodes that were added to `graph`, or one node, and return false if memory runs
 * out. ggml knows no use counts there, so it fuses nothing. */
bool engine_run(Engine *engine, int threads);
bool engine_run_node(Engine *engine, struct ggml_tensor *node, int threads);

#endif
