/* Generated rules and the planning runtime, as one header and one source file. */
#ifndef GEN_TOOLS_GEN_STANDALONE_H
#define GEN_TOOLS_GEN_STANDALONE_H

#include "gen/generate.h"

typedef struct {
    GeneratedFile header, source;
} Standalone;

/* The runtime's functions keep their names in source code, and take the prefix for the linker.
 * `with_ggml` adds <solder/ggml.h>. Returns false after reporting a fault. */
bool make_standalone(Diagnostics *diagnostics, const Generated *generated, bool with_ggml,
                     Standalone *standalone);

#endif
