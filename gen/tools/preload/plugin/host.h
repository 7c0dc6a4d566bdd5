/* Whether Solder can work with the program's ggml at all. */
#ifndef GEN_TOOLS_PRELOAD_PLUGIN_HOST_H
#define GEN_TOOLS_PRELOAD_PLUGIN_HOST_H

#include "gen/tools/preload/plugin/interceptor.h"
#include "runtime/host/ggml/abi.h"

/* Returns false after reporting why not. Warns of a release that is newer than the op table. */
bool solder_accept_ggml(SharedState *shared, const solder_dialect *dialect, GgmlAbi *abi);

/* Warns that the program runs untouched, and why. Returns false. */
bool solder_stand_down(SharedState *shared, const char *reason);

#endif
