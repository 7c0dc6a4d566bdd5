/* What `solder run` prints when the program has ended. */
#ifndef GEN_TOOLS_RUN_REPORT_H
#define GEN_TOOLS_RUN_REPORT_H

#include "gen/tools/preload/shared_state.h"
#include "grammar/diagnostics.h"

#include <solder/planner.h>

/* The counts go to standard error, and what calls for the user's attention to `diagnostics`. */
void report_run(Diagnostics *diagnostics, const solder_rules *rules, const SharedState *shared);

#endif
