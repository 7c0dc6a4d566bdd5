/* Which definitions dominate a place in structured code. Blocks nest, so a definition dominates
 * exactly what follows it in its own block. The IRs of matchers and of kernels both use it. */
#ifndef GEN_IR_DOMINANCE_H
#define GEN_IR_DOMINANCE_H

#include "grammar/arena.h"

typedef enum { NEVER_DEFINED, DEFINITION_VISIBLE, DEFINITION_LEFT } DefinitionState;

typedef struct {
    DefinitionState *states; /* by variable */
    size_t *visible, count;  /* in the order of their definitions */
} Dominance;

static inline Dominance dominance_start(Arena *arena, size_t variables)
{
    return (Dominance){arena_alloc(arena, variables, sizeof(DefinitionState)),
                       arena_alloc(arena, variables, sizeof(size_t)), 0};
}

static inline bool dominance_sees(const Dominance *dominance, size_t variable)
{
    return dominance->states[variable] == DEFINITION_VISIBLE;
}

/* Returns false if the variable has been defined before. */
static inline bool dominance_define(Dominance *dominance, size_t variable)
{
    if (dominance->states[variable] != NEVER_DEFINED)
        return false;
    dominance->states[variable] = DEFINITION_VISIBLE;
    dominance->visible[dominance->count++] = variable;
    return true;
}

/* Take a mark where a block opens, and leave to it where the block closes. */
static inline size_t dominance_mark(const Dominance *dominance)
{
    return dominance->count;
}

static inline void dominance_leave(Dominance *dominance, size_t mark)
{
    while (dominance->count > mark)
        dominance->states[dominance->visible[--dominance->count]] = DEFINITION_LEFT;
}

#endif
