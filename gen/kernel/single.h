/* Kernels for single ops, for a target that has no dispatcher of the host's to fall back on. Each
 * is composed from a rule of one step, which takes any strides and any of the float types. */
#ifndef GEN_KERNEL_SINGLE_H
#define GEN_KERNEL_SINGLE_H

#include "gen/kernel/staged.h"

typedef struct {
    const Op *op;
    uint32_t slots;   /* a mask of the params that the kernel knows */
    uint32_t indices; /* a mask of the operands that pick rows */
    /* Its arrays are numbered as an unfused command's bindings are, and its scalars are
     * facts about the one step, which that command does not carry. */
    const StagedKernel *kernel;
    const char *name;     /* of the commands that it runs */
    uint32_t blocks;      /* a mask of the parameters that are of block types, */
    uint64_t block_types; /* and one of those types */
} SingleOp;
typedef LIST(SingleOp) SingleOpList;

/* One for each op with a formula, but for any of which `generate` could not write a kernel. */
SingleOpList compose_single_ops(Arena *arena, const OpTable *table, const char *prefix);

/* One for each op that only picks elements of an operand, for when that is of a block type; and one
 * for the command `encode`. */
SingleOpList compose_block_ops(Arena *arena, const OpTable *table, const char *prefix);

#endif
