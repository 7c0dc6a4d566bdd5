/* Which of the rules' goals the tests reached. */
#ifndef SOLDER_TESTING_COVERAGE_H
#define SOLDER_TESTING_COVERAGE_H

#include "runtime/testing/outcome.h"

/* Returns false if memory runs out. */
bool solder_coverage_begin(solder_session *session);

/* A derived case counts for conditions only: it expects nothing of the other forms that fire. */
void solder_coverage_mark(solder_session *session, const Outcome *outcome, bool derived);

/* Prints a line for each goal that no test reached, then the totals, and returns how many those
 * were. Of a rule that never fired, that alone is said. */
size_t solder_coverage_print(const solder_session *session, FILE *out, const char *margin);

#endif
