/* The files that a ggml backend keeps in its own tree: the matchers, the op table, and as much of
 * the runtime as those and the calls of <solder/ggml.h> reach. */
#ifndef GEN_TOOLS_GEN_BACKEND_H
#define GEN_TOOLS_GEN_BACKEND_H

#include "gen/generate.h"

/* `generated` was made `for_backend`. Returns false after reporting a fault. */
bool make_backend_files(Diagnostics *diagnostics, const Generated *generated,
                        GeneratedFileList *files);

#endif
