/* Seeded data for a graph's leaves. */
#ifndef SOLDER_EXEC_FILL_H
#define SOLDER_EXEC_FILL_H

#include "runtime/ggml/exec/exec.h"
#include "runtime/ggml/exec/model.h"

/* Fills each leaf with data that its readers can take, and poisons every other storage. */
solder_status fill_model(Model *model, uint64_t seed, Pool *pool, ExecReport *report);

#endif
