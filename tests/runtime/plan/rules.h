/* Rules written by hand against <solder/match.h>, so that the planner is tested by itself.
 *
 *     norm_mul      y = mul(rms_norm(x), w)       in x, in w, out y: reuses(x)
 *     sqr_add       s = sqr(x), y = add(s, w)     in x, in w, out s, out y
 *     neg_mul       s = neg(x), y = mul(s, w)     in x, out s, out t; then in s, in w, in t, out y
 *     relu_store    set_rows(relu(x), w, cache)   in x, in w, out y
 *     silu_encoded  y = silu(x)                   in x, out y, out y as q8_1
 *     product       y = mul_mat(x, w)             in x, in w as q8_1, out y
 *     careless      y = scale(x)                  runs no guard
 *     endless       y = soft_max(x)               searches for as long as it may
 */
#ifndef TESTS_RUNTIME_PLAN_RULES_H
#define TESTS_RUNTIME_PLAN_RULES_H

#include <solder/tables.h>

extern const solder_rules toy_rules;

#endif
