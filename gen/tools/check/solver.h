/* Decides whether claims can hold together, by trying values near their constants. That is enough
 * for comparisons and remainders. Of other arithmetic it may find an example, and proves little. */
#ifndef GEN_TOOLS_CHECK_SOLVER_H
#define GEN_TOOLS_CHECK_SOLVER_H

#include "gen/tools/check/forms.h"

/* The claims mean values of `ground`. Each answers false if it cannot tell. */
bool claims_rule_out(const Arena *arena, const Form *ground, const Claim *claims, size_t count,
                     Claim other);
bool claims_have_example(const Arena *arena, const Form *ground, const ClaimList *claims);

#endif
