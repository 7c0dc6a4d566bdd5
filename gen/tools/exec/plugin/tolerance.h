/* How far from ggml's result a correct kernel may be, given the same inputs. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_TOLERANCE_H
#define GEN_TOOLS_EXEC_PLUGIN_TOLERANCE_H

#include "gen/tools/exec/plugin/model.h"

#include <solder/plan.h>

#define TOLERANCE_SINGLE 1e-4 /* f32 throughout; sums may be taken in any order */
#define TOLERANCE_HALF 5e-3   /* ggml rounds something to f16, and a kernel need not */
#define TOLERANCE_COARSE 1e-1 /* the same with bf16, or with quantized activations */

/* For a whole run, in which errors add up. Where rounding decides an integer, such as an expert or
 * a quantized activation, a correct run may end anywhere, and it need only stay finite. */
double tolerance_of_drift(const Model *model);

/* For a tensor that a group writes. */
double tolerance_of(const Model *model, const solder_plan *plan, size_t group, solder_id written);

/* Whether it is f16, bf16 or quantized, and the group computes in f32 but for its casts. */
bool only_casts_round(const Model *model, const solder_plan *plan, size_t group, solder_id written);

/* For the average error over `count` elements of it. Where products alone make a group coarse, that
 * is a few times the noise of rounding their inputs, and far less than one element may be off. */
double tolerance_of_average(const Model *model, const solder_plan *plan, size_t group,
                            solder_id written, double count);

/* Whether two results of a sort, or windows on its first columns, differ only in the order of keys
 * that rounding cannot tell apart. */
bool differ_by_ties(const Model *model, solder_id written, const char *got, const char *expected);

#endif
