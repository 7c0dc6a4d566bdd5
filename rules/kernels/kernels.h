/* The CPU kernels of the library's rules that `generate` does not write. Link ggml-cpu too. */
#ifndef RULES_KERNELS_KERNELS_H
#define RULES_KERNELS_KERNELS_H

#include <solder/kernel.h>

/* Ends in a NULL name. A kernel reads its arguments as the library's rule passes them, so it suits
 * no other rule, whatever its name; only `encode` suits any. */
extern const solder_cpu_kernel solder_library_kernels[];

#endif
