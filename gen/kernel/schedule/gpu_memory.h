/* How the threads of a GPU kernel find their place in the grid, and their elements in memory. */
#ifndef GEN_KERNEL_SCHEDULE_GPU_MEMORY_H
#define GEN_KERNEL_SCHEDULE_GPU_MEMORY_H

#include "gen/kernel/schedule/lower.h"

/* An offset in a port's tensor, in elements. It may be touched only if `exists`. */
typedef struct {
    LoopExpr offset, exists;
} GpuPlace;

typedef struct {
    KernelLowering *l;
    solder_gpu_schedule schedule;
    const LoopArgument **addresses, *call, *grid, **layouts;
    GpuPlace *row_starts; /* by port, if it is linear and in no chain */

    LoopExpr size[4];      /* of the grid */
    LoopExpr team, member; /* the threads that share a row, and this one's number among them */
    LoopExpr threads;      /* in a workgroup */
    LoopExpr at[4];        /* the first column of the team's chunk, and the row's coordinates */
    LoopExpr span;         /* the columns of a chunk */
    LoopExpr live;         /* whether the team has a row */
    LoopExpr row_number;
} GpuMemory;

/* Some adjacent columns of the row, as many as there are lanes. */
typedef struct {
    LoopExpr column, inside;
} GpuPiece;

/* Declares the arguments, waits for the kernels before, and finds each port's row. */
GpuMemory gpu_memory_start(KernelLowering *l, solder_gpu_schedule schedule);

/* Where there is no element, these read zeros and write nothing. */
LoopExpr gpu_load(GpuMemory *m, const Port *port, GpuPiece piece);
void gpu_store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value);

/* The same for a row's one element. Only the team's first thread stores. */
LoopExpr gpu_load_one(GpuMemory *m, const Port *port);
void gpu_store_one(GpuMemory *m, const Port *port, LoopExpr value);

/* A loop_load() of the kept value with this number. */
LoopExpr gpu_scratch(GpuMemory *m, int number, LoopExpr column);

#endif
