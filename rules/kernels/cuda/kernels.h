/* The CUDA kernels of the library's rules that `generate` does not write. They are built with
 * Solder, so they need no compiler at run time. Link libsolder-cuda too. */
#ifndef RULES_KERNELS_CUDA_KERNELS_H
#define RULES_KERNELS_CUDA_KERNELS_H

#include <solder/provider.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes `provider`, whose `size` and `next` the caller sets, serve them. It keeps no state, and its
 * `accepts` does not touch CUDA. A kernel reads its arguments as the library's rule passes them, so
 * it suits no other rule, whatever its name; only `encode` suits any.
 *
 * A command is one or more kernels, each started by solder_cuda_start(), and may ask for
 * solder_cuda_temporary(). Each waits for its producers before it reads or writes memory. */
void solder_provide_cuda_library(solder_provider *provider);

/* The name of each kernel, ending in NULL. */
extern const char *const solder_cuda_library_names[];

#ifdef __cplusplus
}
#endif

#endif
