/* Runs a program with the preloaded library of plugin/ in it. */
#ifndef GEN_TOOLS_PRELOAD_WRAP_H
#define GEN_TOOLS_PRELOAD_WRAP_H

#include "gen/check/load.h"
#include "gen/tools/preload/shared_state.h"

/* The path of one of the libraries that come with the command, or NULL after reporting that it was
 * built without ggml. */
const char *find_preload_part(Diagnostics *diagnostics, const char *name);

typedef struct {
    SharedState *shared; /* mapped for as long as this process lasts */
    int file;
} SharedMapping;

/* Zeroed, but for the module's path. Returns false after reporting a fault. */
bool shared_state_open(Diagnostics *diagnostics, const char *module, size_t rule_count,
                       SharedMapping *mapping);

/* Fills in a path of the shared state with the file of a dlopen() handle, or of NULL. */
void name_loaded_file(char path[PATH_MAX], void *handle);

typedef struct {
    bool started;
    int status; /* as a shell would give it */
    int signal; /* that killed it, or 0 */
} Ending;

/* Runs the program to its end; see supervise(). Warns if it never reached ggml. */
Ending run_wrapped(Diagnostics *diagnostics, const SharedMapping *mapping, const PathList *command);

#endif
