/* From a rule's `generate` to the tensor IR. */
#ifndef GEN_KERNEL_COMPOSE_H
#define GEN_KERNEL_COMPOSE_H

#include "gen/kernel/ir.h"

/* It adds to the command the scalars that the kernel needs and the assumptions that it makes, so
 * the rule's matcher must be lowered afterwards. Returns NULL after reporting why it cannot. */
const ComposedKernel *compose_kernel(Diagnostics *diagnostics, const OpTable *table,
                                     const Kernel *kernel);

#endif
