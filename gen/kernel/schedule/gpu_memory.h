/* How the threads of a GPU kernel find their place in the grid, and their elements in memory. */
#ifndef GEN_KERNEL_SCHEDULE_GPU_MEMORY_H
#define GEN_KERNEL_SCHEDULE_GPU_MEMORY_H

#include "gen/kernel/schedule/lower.h"

/* An offset in a port's tensor, in elements. It may be touched only if `exists`. */
typedef struct {
    LoopExpr offset, exists;
} GpuPlace;

/* The threads that share a chunk of a row, as one of them sees it. */
typedef struct {
    LoopExpr size, member; /* their count, and this one's number among them */
    LoopExpr first_thread; /* in the workgroup */
    LoopExpr at[4];        /* the chunk's first column, and the row's coordinates */
    LoopExpr row_number;
    LoopExpr end;    /* of the chunk, which is at most that of the row */
    LoopExpr live;   /* whether the team has a row */
    LoopExpr stores; /* false if another team stores the same results */
    bool is_full;    /* all of its threads' pieces lie inside the chunk */
} GpuTeam;

typedef struct {
    KernelLowering *l;
    solder_gpu_schedule schedule;
    bool is_specialized;
    const bool *is_early; /* as in StageCall; or NULL */
    const LoopArgument **addresses, *call, *grid, **layouts;
    LoopExpr size[4]; /* of the grid */

    GpuTeam team;
    GpuPlace *row_starts; /* by port, if it is linear and in no chain */
} GpuMemory;

/* Some adjacent columns of the row, as many as there are lanes. */
typedef struct {
    LoopExpr column, inside;
} GpuPiece;

/* Declares a solder_gpu_call. */
const LoopArgument *declare_call(LoopFunction *f, const char *name);
void report_bad_index(const LoopArgument *call, LoopExpr when);

/* Declares the stage's arguments. */
GpuMemory gpu_memory_declare(KernelLowering *l, solder_gpu_schedule schedule,
                             const StageCall *call);

/* Whether every call has a reduction along its rows. */
bool always_has_rows(const KernelIr *ir);

/* The team that solder_choose_threads() means for a thread with these coordinates. */
GpuTeam gpu_team_in_grid(const GpuMemory *m, const LoopExpr *group, const LoopExpr *thread);

/* Fills in the coordinates from `row_number`. */
void gpu_team_find_row(const GpuMemory *m, GpuTeam *team);

/* Whether all that the port reads may be read before the wait. */
bool gpu_port_is_early(const GpuMemory *m, const Port *port);

/* Finds the team's row in the ports that can be found before the wait, or else in the rest. */
void gpu_find_rows(GpuMemory *m, bool early);

/* A port's element by its number, or 0. */
LoopExpr gpu_look_up(GpuMemory *m, const Port *port, LoopExpr number);

/* Whether a real number is from 0 to below an integer. */
LoopExpr is_in_range(LoopExpr number, LoopExpr count);

/* Where there is no element, these read zeros and write nothing. */
LoopExpr gpu_load(GpuMemory *m, const Port *port, GpuPiece piece);
void gpu_store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value);

/* The same for a row's one element. Only the team's first thread stores. */
LoopExpr gpu_load_one(GpuMemory *m, const Port *port);
void gpu_store_one(GpuMemory *m, const Port *port, LoopExpr value);

/* A loop_load() of the kept value with this number. */
LoopExpr gpu_scratch(GpuMemory *m, int number, LoopExpr column);

#endif
