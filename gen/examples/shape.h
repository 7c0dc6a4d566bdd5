/* Gives one step of a test its attributes, shape and storage, as the op table says. */
#ifndef GEN_EXAMPLES_SHAPE_H
#define GEN_EXAMPLES_SHAPE_H

#include "gen/examples/evaluate.h"

/* `node` has its op, span and operands, and is next to join `graph`. A type that it has, any sizes
 * above 0, and any attributes that are not NaN, come before `settings`. `names` holds the test's
 * names, for `settings`. Both return false after reporting a fault. */
bool shape_node(const Scope *names, TestGraph *graph, TestTensor *node, const SettingList *settings,
                bool in_place);

/* Checks a tensor whose window is complete against its limits and its storage. */
bool check_window(Diagnostics *diagnostics, const TestGraph *graph, const TestTensor *tensor);

/* Axes that `list` leaves out are 1. */
void set_sizes(TestTensor *tensor, const Datum *list);

/* Makes `node` the same bytes as `operand`. */
void share_window(TestTensor *node, const TestTensor *operand);

#endif
