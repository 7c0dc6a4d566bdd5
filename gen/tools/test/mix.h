/* Trials that vary many things at once. A kernel has a path for each type, mode or op, and a bug
 * in one path needs that path and a second variation, such as a stride, to show. */
#ifndef GEN_TOOLS_TEST_MIX_H
#define GEN_TOOLS_TEST_MIX_H

#include "gen/tools/test/subject.h"

/* Random mixes of the trials that agreed with ggml, of which the first is the test as written.
 * Empty unless the subject is scrutinized. */
TrialList mix_trials(const Subject *subject, const TrialList *trials, const ExecReport *reports);

#endif
