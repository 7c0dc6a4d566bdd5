/* What `solder run` needs of ggml's CPU backend, tried out before anything depends on it. */
#ifndef GEN_TOOLS_RUN_PLUGIN_CPU_BACKEND_H
#define GEN_TOOLS_RUN_PLUGIN_CPU_BACKEND_H

#include "runtime/host/ggml/abi.h"

#include <ggml-cpu.h>

/* Returns NULL, or why nothing can be fused. It computes graphs of its own, and meanwhile the hook
 * on ggml_graph_compute() must offer each cplan to solder_cpu_backend_take_probe(). */
const char *solder_cpu_backend_check(const GgmlAbi *abi);

/* Returns whether the call is the check's own, and must not be computed. */
bool solder_cpu_backend_take_probe(const struct ggml_cplan *cplan);

/* Whether the program asks for ggml's reference code, to compare some other code with. */
bool solder_cpu_backend_wants_reference(const struct ggml_cplan *cplan);

#endif
