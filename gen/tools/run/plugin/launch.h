/* A placed plan as a graph for ggml's own threads: the unfused nodes themselves, and a custom node
 * for each fused command. That node has no operands, since its bindings are resolved here, so a
 * command may have any number of inputs and outputs. */
#ifndef GEN_TOOLS_RUN_PLUGIN_LAUNCH_H
#define GEN_TOOLS_RUN_PLUGIN_LAUNCH_H

#include "gen/tools/run/plugin/loaded_rules.h"

typedef struct Launch Launch;

/* The plan must have been made with the providers of `loaded`. `knows_readers` is only counted.
 * Returns NULL after filling in the error. */
Launch *solder_launch_create(const LoadedRules *loaded, const solder_plan *plan, size_t threads,
                             bool knows_readers, solder_error *error);
void solder_launch_destroy(Launch *launch);

size_t solder_launch_threads(const Launch *launch);

/* `graph` is the plan's, and `cplan` that graph's. Counts what fired and what failed. */
enum ggml_status solder_launch_run(Launch *launch, struct ggml_cgraph *graph,
                                   struct ggml_cplan *cplan, CpuCompute *compute);

#endif
