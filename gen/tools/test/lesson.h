/* Makes a failed trial short enough to learn from. */
#ifndef GEN_TOOLS_TEST_LESSON_H
#define GEN_TOOLS_TEST_LESSON_H

#include "gen/tools/test/subject.h"

/* What was varied and what went wrong, on the smallest such graph that still fails; and then that
 * graph as a `test` block. */
const char *write_lesson(const Subject *subject, const Trial *trial, const ExecReport *report);

#endif
