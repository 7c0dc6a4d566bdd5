/* From an op table's types to ggml's. */
#ifndef RULES_KERNELS_TYPES_H
#define RULES_KERNELS_TYPES_H

#include <ggml-cpu.h>
#include <solder/kernel.h>

/* The number that the running ggml has for a type, or -1 if the library's table lacks its name. A
 * build of Solder meets other releases than its own, and other tables. That ggml must have the
 * type, as it does if a tensor is of it. */
int type_in_ggml(const solder_dialect *dialect, solder_type type);

#endif
