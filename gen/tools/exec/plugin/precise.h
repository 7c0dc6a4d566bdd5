/* Ops in double precision, written from their definitions and not from the op table's formulas. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_PRECISE_H
#define GEN_TOOLS_EXEC_PLUGIN_PRECISE_H

#include "gen/tools/exec/plugin/model.h"

enum { PRECISE_OPERANDS = 3 };

/* Every array holds a tensor's elements in order, with no gaps. */
typedef struct {
    const struct ggml_tensor *node;
    const double *operands[PRECISE_OPERANDS];
    double *result;
    /* NULL for the true result. Otherwise the op errs at random, as one in f32 may within itself.
     */
    uint64_t *random;
    const double *exact_input; /* of a product that errs so: its second operand as it is */
} PreciseCall;

typedef void PreciseOp(const PreciseCall *call);

/* NULL for an op that only ggml computes. */
PreciseOp *find_precise_op(const struct ggml_tensor *node);

#endif
