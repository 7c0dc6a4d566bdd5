/* A schedule maps a kernel's axes to vectors and threads, and so turns it into the loop IR. */
#ifndef GEN_KERNEL_SCHEDULE_SCHEDULE_H
#define GEN_KERNEL_SCHEDULE_SCHEDULE_H

#include "gen/kernel/loop/ir.h"
#include "gen/kernel/staged.h"

#include <solder/generated/gpu_launch.h>

/* One stage, for solder_cpu_run(), at any vector width. */
LoopFunction *schedule_for_cpu(Arena *arena, const KernelInterface *kernel);

/* A function of a solder_codec. Its `block` is a buffer of bytes. */
LoopFunction *schedule_cpu_codec(Arena *arena, const TensorType *type, bool encodes);

/* Whether any call could run this variant of a general stage. */
bool stage_has_variant(const KernelInterface *stage, solder_gpu_variant variant);

/* One stage, for the arguments that solder_gpu_lay_out() fills in. */
LoopFunction *schedule_general_stage(Arena *arena, const KernelInterface *stage,
                                     solder_gpu_variant variant);

/* Any product with weights of one type, for a solder_gpu_product. */
LoopFunction *schedule_general_product(Arena *arena, const TensorType *type);

/* One stage of one call. */
typedef struct {
    const KernelInterface *stage;
    solder_gpu_launch layout;
    char *arguments;
    bool *is_early; /* by port: nothing writes its tensor, so it may be read before the wait */
} StageCall;
typedef LIST(StageCall) StageCallList;

/* A specialized function takes, for each stage in turn, the bytes of its arguments before the grid,
 * padded to a multiple of 8. It serves the calls that differ only in addresses and real attributes.
 * Several stages must have as many threads, and get their workgroups one after another along x. */
LoopFunction *schedule_specialized_stages(Arena *arena, const StageCallList *stages);

/* Returns whether the function has passed loop_verify(), and reports it if not. */
bool verify_schedule(Diagnostics *diagnostics, const Kernel *kernel, const LoopFunction *function);

#endif
