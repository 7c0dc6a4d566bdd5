/* An unfused node as a command: ggml computes it on one thread, wherever the plan has its data. */
#ifndef SOLDER_EXEC_UNFUSED_H
#define SOLDER_EXEC_UNFUSED_H

#include "runtime/ggml/exec/engine.h"
#include "runtime/ggml/exec/model.h"

#include <solder/sched.h>

/* Large products are split by their weights' rows, and everything else is one block. */
size_t unfused_split(const struct ggml_tensor *node, size_t workers);

/* Returns false if memory runs out. */
bool unfused_run(Engine *engine, const Model *model, const solder_program *program, solder_id node,
                 size_t block, size_t blocks);

#endif
