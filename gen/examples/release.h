/* Which release of the host a test's graph is of. */
#ifndef GEN_EXAMPLES_RELEASE_H
#define GEN_EXAMPLES_RELEASE_H

#include "gen/table/table.h"

/* The test's `release` statement, or NULL. */
const Statement *stated_release(const Item *test);

/* The release that the test states. Without one, the table's own, or the first after it that has
 * all that the test names. Reports an op, operand, attribute, constant or type that it lacks. */
uint32_t test_release(Diagnostics *diagnostics, const OpTable *table, const Item *test);

#endif
