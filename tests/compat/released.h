/* The files of release 0.1, and the programs that released.mk builds from them. */
#ifndef TESTS_COMPAT_RELEASED_H
#define TESTS_COMPAT_RELEASED_H

#include "tests/support/command.h"

#define RELEASED BUILD_DIR "/tests/compat/0.1"

/* The ways to build a program. The first two use the C that the released compiler wrote. */
enum { OLD_HEADERS, NEW_HEADERS, REGENERATED, WAYS };

/* Returns the output of a program, which must succeed. `argument` may be NULL. */
static inline const char *run_released(int way, const char *program, const char *argument)
{
    static const char *const FOLDERS[] = {"old-headers", "new-headers", "regenerated"};
    const Setup setup = {.program = TEXT(BUILD_DIR "/tests/compat/%s/%s", FOLDERS[way], program)};
    return output_of(SOLDER_WITH(setup, argument));
}

#endif
