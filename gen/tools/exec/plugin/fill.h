/* Seeded data for a graph's leaves. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_FILL_H
#define GEN_TOOLS_EXEC_PLUGIN_FILL_H

#include "gen/tools/exec/plugin/exec.h"
#include "gen/tools/exec/plugin/model.h"

/* Fills each leaf with data that its readers can take, and poisons every other storage. */
solder_status fill_model(Model *model, uint64_t seed, const ExecData *data, Pool *pool,
                         ExecReport *report);

#endif
