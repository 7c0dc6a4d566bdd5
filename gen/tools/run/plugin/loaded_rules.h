/* The rules and kernels that a run uses: the built-in ones, or those that the command compiled. */
#ifndef GEN_TOOLS_RUN_PLUGIN_LOADED_RULES_H
#define GEN_TOOLS_RUN_PLUGIN_LOADED_RULES_H

#include "gen/tools/exec/cpu/library.h"
#include "gen/tools/preload/plugin/host.h"

#include <solder/ggml.h>

typedef struct {
    SharedState *shared;
    GgmlAbi abi;
    const solder_rules *rules;
    solder_provider users; /* starts the chain, which goes on through the next four */
    solder_provider generated;
    LibraryProvider linked; /* the library's generated kernels, when other rules stack on it */
    LibraryProvider library;
    solder_provider recorder; /* notes in the shared state what all the others have refused */
} LoadedRules;

/* Returns false after reporting why. `loaded` must not move afterwards. */
bool solder_load_rules(LoadedRules *loaded, SharedState *shared);

/* Switches off the rules that the user has left out. */
void solder_disable_rules(const LoadedRules *loaded, solder_ggml *fusion);

/* True unless the user asked for the verifier, and it reports a fault. */
bool solder_passes_verifier(const LoadedRules *loaded, const solder_plan *plan);

/* `name` is the rule's own string, as a plan gives it. */
SharedRule *solder_shared_rule(const LoadedRules *loaded, const char *name);

#endif
