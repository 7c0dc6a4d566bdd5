/* Costly values that follow from an element's coordinates alone, such as the sines of a rope. Rows
 * that agree in those coordinates, as a token's heads do, can share them. */
#ifndef GEN_KERNEL_POSITIONAL_H
#define GEN_KERNEL_POSITIONAL_H

#include "gen/kernel/ir.h"

typedef struct {
    NodeList shared;  /* those that other nodes read */
    NodeList sources; /* they, and every node of a row or an element that they need, in order */
} Positional;

Positional find_positional(Arena *arena, const KernelIr *ir);

#endif
