/* The runtime's sources, as they are installed beside the command. */
#ifndef GEN_TOOLS_GEN_SOURCES_H
#define GEN_TOOLS_GEN_SOURCES_H

#include "gen/check/load.h"

/* Appends the files of the planning runtime, or else those of <solder/ggml.h>. */
void list_runtime(Diagnostics *diagnostics, bool for_ggml, PathList *paths);

/* `name` is as an #include spells it. The text is empty after a fault has been reported. */
const char *read_runtime(Diagnostics *diagnostics, const char *name);

#endif
