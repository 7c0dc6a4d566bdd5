/* The rules and kernels that a run uses: the built-in ones, or those that the board names. */
#ifndef SOLDER_PRELOAD_OUTFIT_H
#define SOLDER_PRELOAD_OUTFIT_H

#include "runtime/preload/host.h"

#include <solder/kernel.h>
#include <solder/planner.h>

typedef struct {
    Board *board;
    GgmlAbi abi;
    const solder_rules *rules;
    const solder_cpu_kernel *written; /* for the rules' `generate` */
    const solder_cpu_kernel *users;   /* or NULL */
} Outfit;

/* Returns false after reporting why. */
bool solder_outfit_load(Outfit *outfit, Board *board);

/* Both take a fused command. The second returns NULL if there is no kernel for it. */
BoardRule *solder_outfit_rule(const Outfit *outfit, const solder_command *command);
const solder_cpu_kernel *solder_outfit_kernel(const Outfit *outfit, const solder_command *command);

#endif
