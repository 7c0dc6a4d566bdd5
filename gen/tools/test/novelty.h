/* What each kernel has been given so far, so that no time goes into giving it the same again. */
#ifndef GEN_TOOLS_TEST_NOVELTY_H
#define GEN_TOOLS_TEST_NOVELTY_H

#include "grammar/arena.h"

#include <solder/plan.h>

/* A set of digests. Zero it and set `arena`. */
typedef struct {
    Arena *arena;
    uint64_t *slots;
    size_t count, capacity;
} Tried;

/* Each notes what the plan gives the kernels of a rule, and returns whether any of that is new. */

/* A binding's type, repeats, strides or alignment, or an axis past 65,535; the ops of a match with
 * their optional operands; or the value of an attribute. */
bool note_forms(Tried *tried, const solder_plan *plan, const char *rule);

/* A kernel for some purpose; or with `by_op`, any of the ops that it stands for. */
bool note_purpose(Tried *tried, const solder_plan *plan, const char *rule, const char *purpose,
                  bool by_op);

#endif
