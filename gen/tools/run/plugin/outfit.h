/* The rules and kernels that a run uses: the built-in ones, or those that the board names. */
#ifndef GEN_TOOLS_RUN_PLUGIN_OUTFIT_H
#define GEN_TOOLS_RUN_PLUGIN_OUTFIT_H

#include "gen/tools/exec/cpu/library.h"
#include "gen/tools/preload/plugin/host.h"

#include <solder/planner.h>

typedef struct {
    Board *board;
    GgmlAbi abi;
    const solder_rules *rules;
    solder_provider users; /* starts the chain, which goes on through the next three */
    solder_provider generated;
    LibraryProvider library;
    solder_provider recorder; /* notes on the board what all the others have refused */
} Outfit;

/* Returns false after reporting why. The outfit must not move afterwards. */
bool solder_outfit_load(Outfit *outfit, Board *board);

/* `name` is the rule's own string, as a plan gives it. */
BoardRule *solder_outfit_rule(const Outfit *outfit, const char *name);

#endif
