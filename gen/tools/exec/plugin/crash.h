/* Leaves in a report, as the process dies, what it was computing and why ggml gave up. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_CRASH_H
#define GEN_TOOLS_EXEC_PLUGIN_CRASH_H

#include "gen/tools/exec/plugin/exec.h"

void crash_watch(ExecReport *report);

/* Says which node the calling thread is about to compute, or SOLDER_NONE. A thread that has named
 * none leaves the report's `culprit` as it is. */
void crash_blame(solder_id node);

#endif
