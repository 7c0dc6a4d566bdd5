/* A kernel is one function, NAME_kernel(), which sizes its work and then computes a block of it. */
#ifndef RULES_KERNELS_TASK_H
#define RULES_KERNELS_TASK_H

#include "rules/fusion.h"
#include "rules/kernels/list.h"
#include "rules/kernels/window.h"

typedef struct {
    const solder_call *call;
    size_t block, blocks; /* `blocks` is 0 if only the sizes are wanted */
    int64_t most_blocks;  /* that are worth waking workers for; 0 declines the call */
    int64_t temporary_floats;
} Task;

/* Says that the work has `units`, which are shared out in runs of `granule` and take about
 * `operations` on floats in all. Returns the block's share: none if only the sizes are wanted. */
static inline Span task_begin(Task *task, int64_t units, int64_t granule, int64_t operations,
                              int64_t temporary_floats)
{
    enum { WORTH_A_BLOCK = 1 << 14 };
    const int64_t blocks = solder_least(units / granule, operations / WORTH_A_BLOCK);
    task->most_blocks = blocks > 1 ? blocks : 1;
    task->temporary_floats = temporary_floats;
    return task->blocks > 0 ? share_of(units, granule, task->block, task->blocks) : (Span){0};
}

/* Each returns 0, or an error code. */
#define DECLARE_KERNEL(name) int name##_kernel(Task *task);
EACH_KERNEL(DECLARE_KERNEL)

#endif
