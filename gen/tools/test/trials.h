/* The trials of a rule's kernels: a test's own graph, and each variation of it in which the rule
 * still fires. */
#ifndef GEN_TOOLS_TEST_TRIALS_H
#define GEN_TOOLS_TEST_TRIALS_H

#include "gen/tools/test/subject.h"

/* The first is the test as it is written. Empty if the rule does not fire there. */
TrialList make_trials(const Subject *subject);

#endif
