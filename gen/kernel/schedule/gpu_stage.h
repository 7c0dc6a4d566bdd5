/* One stage on a GPU: a team of threads for each row, or for each chunk of one. A thread either
 * holds its few pieces of the row in registers, or loops along it. */
#ifndef GEN_KERNEL_SCHEDULE_GPU_STAGE_H
#define GEN_KERNEL_SCHEDULE_GPU_STAGE_H

#include "gen/kernel/schedule/gpu_memory.h"

/* Takes the place of the temporaries, in a kernel that keeps them on the chip. All threads of the
 * workgroup reach `store` together. */
typedef struct {
    void *context;
    LoopExpr (*load)(void *context, int slot, GpuPiece piece);
    void (*store)(void *context, const GpuTeam *team, GpuPiece piece, LoopExpr value);
} OnChip;

typedef struct {
    GpuPiece piece;
    LoopExpr *loaded; /* by port */
    LoopExpr *kept;   /* by node */
    LoopExpr *ready;  /* by node: computed before the wait */
} HeldPiece;

typedef struct {
    KernelLowering l;
    GpuMemory memory;
    const OnChip *on_chip; /* or NULL */
    LIST(HeldPiece) held;
    HeldPiece current;
    LoopExpr *rows; /* by NODE_SHUFFLE of held pieces: the shared row in which it looks */
} GpuStage;

/* Declares the stage's arguments. Without a call, the stage is general. */
GpuStage *gpu_stage_declare(LoopFunction *f, const KernelInterface *stage,
                            solder_gpu_schedule schedule, const StageCall *call);

/* Gives a team a row, and does all that may come before the wait. Returns the state for the next
 * two, so one stage may be entered for several rows. */
GpuStage *gpu_stage_enter(const GpuStage *declared, GpuTeam team);

/* After the wait, starts the remaining loads. */
void gpu_stage_load(GpuStage *g);

void gpu_stage_compute(GpuStage *g);

#endif
