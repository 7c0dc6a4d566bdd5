/* Whether Solder can work with the program's ggml at all. */
#ifndef SOLDER_PRELOAD_HOST_H
#define SOLDER_PRELOAD_HOST_H

#include "runtime/ggml/backend/abi.h"
#include "runtime/preload/interceptor.h"

/* Returns false after reporting why not. Warns of a release that is newer than the op table. */
bool solder_accept_ggml(Board *board, const solder_dialect *dialect, GgmlAbi *abi);

/* Warns that the program runs untouched, and why. Returns false. */
bool solder_stand_down(Board *board, const char *reason);

#endif
