/* An unfused node as a command: ggml computes it on one thread, wherever the plan has its data. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_CPU_UNFUSED_H
#define GEN_TOOLS_EXEC_PLUGIN_CPU_UNFUSED_H

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/model.h"

#include <solder/sched.h>

/* Large products are split by their weights' rows, and everything else is one block. */
size_t unfused_split(const struct ggml_tensor *node, size_t workers);

/* Returns false if memory runs out. */
bool unfused_run(Engine *engine, const Model *model, const solder_program *program, solder_id node,
                 size_t block, size_t blocks);

#endif
