/* A whole kernel, ready for any target. */
#ifndef GEN_KERNEL_STAGED_H
#define GEN_KERNEL_STAGED_H

#include "gen/kernel/interface.h"

typedef struct {
    const char *name;
    const Kernel *kernel;
    const OpTable *table;
    const ComposedKernel *composed;
    LIST(const KernelInterface *) stages;
    solder_staged_info info;
} StagedKernel;
typedef LIST(const StagedKernel *) KernelList;

/* Places each stage's nodes, and adds to the `reuses` of each out all that is safe. */
const StagedKernel *finish_kernel(Arena *arena, const ComposedKernel *composed, const char *prefix);

/* Whether some product of the kernel may have weights of this type. */
bool kernel_takes_weights(const StagedKernel *kernel, const TensorType *type);

/* The first such kernel, if Solder can read the type; or NULL. */
const StagedKernel *first_with_weights(const KernelList *kernels, const TensorType *type);

/* SOLDER_F32, SOLDER_F16 or SOLDER_BF16; or else SOLDER_ABSENT. */
solder_format float_format_of(const TensorType *type);

/* Whether the op table says enough of a type for Solder to write a product with it. */
bool type_is_decodable(const TensorType *type);

#endif
