/* Loads the module that needs ggml, and runs a comparison where a crash can do no harm. */
#ifndef GEN_TOOLS_EXEC_LAUNCH_H
#define GEN_TOOLS_EXEC_LAUNCH_H

#include "gen/tools/exec/device.h"

/* Loads the ggml in that prefix, for as long as the process lasts, and then the device's plug-in.
 * Returns NULL, with the reason in `*why_not`, if there is no plug-in, no such ggml or no device.
 */
const ExecModule *exec_module_load(Arena *arena, const Device *device, const char *ggml,
                                   const char **why_not);

/* Shares the requests out among child processes. If one of them crashes, its report's `error` says
 * how, and another child takes the rest. The reports after the first trial that shows a fault mean
 * nothing. Progress is shown on `terminal`, unless that is NULL. */
void exec_launch(const ExecModule *module, const ExecRequest *requests, ExecReport *reports,
                 size_t count, FILE *terminal);

/* A trial may be one that no program could give to ggml, and then there is nothing to match. */
bool is_beyond_ggml(const ExecReport *report);
bool shows_a_fault(const ExecReport *report);

#endif
