/* Loads the module that needs ggml, and runs a comparison where a crash can do no harm. */
#ifndef GEN_TOOLS_EXEC_LAUNCH_H
#define GEN_TOOLS_EXEC_LAUNCH_H

#include "grammar/diagnostics.h"
#include "runtime/ggml/exec/exec.h"

/* Returns NULL, with the reason in `*why_not`, if there is no module or no ggml for it. */
const ExecModule *exec_module_load(Arena *arena, const char **why_not);

/* Runs the request in a child process, showing its progress on `terminal` unless that is NULL.
 * If the child dies, `report->error` says how. */
void exec_launch(const ExecModule *module, const ExecRequest *request, FILE *terminal,
                 ExecReport *report);

#endif
