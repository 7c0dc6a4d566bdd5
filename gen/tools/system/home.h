/* The files that come with the command. They are found from its own executable, which is either
 * build/solder, beside include/, lib/ and share/, or PREFIX/bin/solder, one folder below them. */
#ifndef GEN_TOOLS_SYSTEM_HOME_H
#define GEN_TOOLS_SYSTEM_HOME_H

#include "gen/check/load.h"

#define HOME_HEADERS "include"
#define HOME_LIBRARIES "lib"
#define HOME_MODULES "lib/solder"   /* what is loaded, not linked */
#define HOME_GGML "lib/solder/ggml" /* the prefix of the ggml that they were built with */
#define HOME_SOURCES "src/solder"   /* the runtime's, for `gen --standalone` */
#define HOME_RULES "share/solder"   /* the op tables, and the sources of the built-in rules */

/* How the names of any other prefixes of ggml in HOME_MODULES start. */
#define OTHER_GGML "ggml-"

/* An absolute path, such as home_path(arena, HOME_LIBRARIES "/libsolder.a"). */
const char *home_path(Arena *arena, const char *relative);

/* For a plug-in in another program: makes home_path() start from this folder, which must last. */
void home_assume(const char *folder);

/* Among paths of rules, this word stands for the library. */
#define BUILT_IN "built-in"

bool is_built_in(const char *path);

/* load_library(), with the installed files searched after `folders`. The other paths stack on
 * BUILT_IN. */
const Library *load_with_installed(Diagnostics *diagnostics, const PathList *paths,
                                   const PathList *folders);

#endif
