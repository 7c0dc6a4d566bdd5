/* What one run of a suite keeps. The tests run in this process, so that the examples that pass can
 * leave derived cases and coverage behind. */
#ifndef SOLDER_TESTING_SESSION_H
#define SOLDER_TESTING_SESSION_H

#include "runtime/base/pool.h"

#include <solder/testing.h>

typedef struct DerivedCase DerivedCase;

typedef struct {
    const solder_example *example;
    const char *derived; /* the name of a case derived from the example, or NULL for itself */
    const char *failure; /* NULL if it passed */
} Result;

struct solder_session {
    Pool pool;
    const solder_suite *suite;
    const solder_example *current; /* the example that is running */
    bool derives;
    bool exhausted; /* memory ran out, so something is missing from the lists */
    VECTOR(DerivedCase *) cases;
    VECTOR(Result) results;
    bool **reached; /* by rule, then by goal */
};

#endif
