/* Divides a kernel's work among sweeps along a row. */
#ifndef GEN_KERNEL_PASSES_H
#define GEN_KERNEL_PASSES_H

#include "gen/kernel/placement.h"

/* How a later pass gets an element's value. */
typedef struct {
    bool computed;
    size_t pass;        /* the first that computes it */
    bool kept;          /* later ones do not compute it again, */
    const Port *stored; /* and find it here, or else in temporary memory */
} Lifetime;

/* Makes the passes, with their effects and guards. Returns a Lifetime for each node. */
const Lifetime *plan_passes(Arena *arena, KernelIr *ir, PassList *passes);

#endif
