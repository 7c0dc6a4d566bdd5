/* An op table written by hand, for suites that need no generated code. It has ggml's names, and
 * just enough of its ops and types to load tests/cases and tests/graphs. */
#ifndef TESTS_SUPPORT_TOY_DIALECT_H
#define TESTS_SUPPORT_TOY_DIALECT_H

#include <solder/tables.h>

enum { TOY_F32, TOY_F16, TOY_I32, TOY_I64, TOY_Q8_0, TOY_Q8_1, TOY_Q4_K };

/* The ops that tests name. The table has more after them. */
enum {
    TOY_VIEW = SOLDER_OP_FIRST,
    TOY_RESHAPE,
    TOY_PERMUTE,
    TOY_TRANSPOSE,
    TOY_CPY,            /* (x, destination) */
    TOY_SET_ROWS,       /* (x, rows, destination); writes only some rows */
    TOY_OPT_STEP_SGD,   /* (w, gradient, settings); in place on w */
    TOY_OPT_STEP_ADAMW, /* (w, gradient, m, v, settings); also writes m and v */
    TOY_CUSTOM,         /* opaque */
    TOY_NEG,
    TOY_SQR,
    TOY_RELU,
    TOY_SILU,
    TOY_SCALE,
    TOY_RMS_NORM,
    TOY_ADD,
    TOY_MUL,
    TOY_MUL_MAT,
    TOY_GET_ROWS,
    TOY_SOFT_MAX /* (x, mask?, sinks?) */
};

extern const solder_dialect toy_dialect;

#endif
