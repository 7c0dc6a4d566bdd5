/* A host's addresses suit only the graph's own order. Where a plan needs two values at once that
 * the host gave the same bytes, one of them moves to an arena. So the host allocates as it would
 * alone, and can still run any graph itself. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_RELOCATE_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_RELOCATE_H

#include "gen/tools/run/plugin/gpu/chain.h"

/* Takes a chained plan that ignores its graph's addresses, and makes it a placed one with an arena
 * for those values and for scratch. An output may be among them, and must then be copied to the
 * host's address after the run. Returns false if memory runs out. */
bool solder_relocate(solder_plan *plan, const Steps *steps);

#endif
