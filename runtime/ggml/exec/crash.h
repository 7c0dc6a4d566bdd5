/* Leaves in a report, as the process dies, what it was computing and why ggml gave up. */
#ifndef SOLDER_EXEC_CRASH_H
#define SOLDER_EXEC_CRASH_H

#include "runtime/ggml/exec/exec.h"

void crash_watch(ExecReport *report);

/* Says which node the calling thread is about to compute, or SOLDER_NONE. A thread that has named
 * none leaves the report's `culprit` as it is. */
void crash_blame(solder_id node);

#endif
