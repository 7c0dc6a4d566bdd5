/* Composes the formulas of a `generate` command's steps into one graph of nodes. */
#ifndef GEN_KERNEL_COMPOSE_H
#define GEN_KERNEL_COMPOSE_H

#include "gen/kernel/ir.h"

/* Returns the kernel without its order, or NULL after reporting why there can be none. It adds to
 * the command the scalars that the kernel needs and the assumptions that it makes, so it must run
 * before the rule is lowered. */
KernelIr *compose_kernel(Diagnostics *diagnostics, const OpTable *table, const Kernel *kernel);

#endif
