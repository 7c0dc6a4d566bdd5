/* Stand-ins for a program's externs, where there is no host to define them. */
#ifndef GEN_TOOLS_COMPILE_STUBS_H
#define GEN_TOOLS_COMPILE_STUBS_H

#include "gen/generate.h"

/* PREFIX-stubs.c. Each stub answers true, or 1, and says so on standard error the first time that
 * it is asked. A definition in any other file replaces it. */
GeneratedFile generate_stubs(Arena *arena, const Generated *generated);

#endif
