/* From the op table's types to ggml's. */
#ifndef RULES_KERNELS_TYPES_H
#define RULES_KERNELS_TYPES_H

#include <ggml-cpu.h>
#include <solder/kernel.h>

/* The number that the running ggml has for a type, which is found by name: a build of Solder meets
 * other releases than its own. That ggml must have the type, as it does if a tensor is of it. */
enum ggml_type type_in_ggml(solder_type type);

/* Writes floats in a window's type, from column `first` of one of its rows. That column and `count`
 * are whole blocks of the type. */
void store_floats(const solder_window *window, void *row, int64_t first, const float *values,
                  int64_t count);

/* An element of a window of i32 or i64, which repeats along its axes. */
int64_t index_at(const solder_window *indices, int64_t i0, int64_t i1, int64_t i2);

#endif
