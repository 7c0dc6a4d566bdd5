/* Judges the results of a trial, element by element. One that is near ggml's is right. Any other
 * must be as near the precise value as ggml's own error, or rounding, can explain. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_TRIAL_H
#define GEN_TOOLS_EXEC_PLUGIN_TRIAL_H

#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/judge.h"

/* After a run with a judge that keeps results. Sets `*finding` to the first wrong element of the
 * first command that has one. Returns false if memory runs out. */
bool judge_trial(const Judge *judge, Engine *engine, const ExecData *data, ExecFinding *finding);

#endif
