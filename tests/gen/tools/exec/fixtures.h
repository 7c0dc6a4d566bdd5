/* A user's rule, a graph in which it fires twice, and kernels for it. */
#ifndef TESTS_GEN_TOOLS_EXEC_FIXTURES_H
#define TESTS_GEN_TOOLS_EXEC_FIXTURES_H

#include "tests/support/command.h"

#define USER_RULES "tests/gen/tools/exec/scaled_sum.solder"

/* The body of a kernel's loop over `i` and `row`, when it is right. */
#define RIGHT_BODY "y[i] = (a[i] + b[i]) * args.factor;"

/* Each returns the path of a file that it has written. */
const char *kernel_file(const char *body);
const char *graph_file(const char *tensors);
const char *two_sums(void);

/* One tensor of f32[64, 4], as JSON. `rest` is its other keys. */
const char *matrix(const char *op, const char *rest);

#endif
