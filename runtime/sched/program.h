/* A plan made ready to run: prepare.c fills it in, and program.c runs it. */
#ifndef SOLDER_SCHED_PROGRAM_H
#define SOLDER_SCHED_PROGRAM_H

#include "runtime/graph/provider.h"
#include "runtime/sched/footprint.h"
#include "runtime/sched/replay.h"
#include "runtime/sched/windows.h"

/* A task's context. */
typedef struct {
    solder_call call;
    ReadyKernel kernel;
    const solder_program *program;
} Launch;

struct solder_program {
    Pool pool;
    solder_sched *sched;
    const solder_plan *plan;
    Windows windows;
    Launch *launches; /* one for each command */
    size_t launch_count;
    char *temporaries;
    size_t temporary_bytes; /* for each worker */
    Replay replay;          /* task i is command i */
    Footprint footprint;

    solder_ticket ticket;          /* of its last submission; 0 unless it is in sched->streamed */
    solder_program *next_streamed; /* in that list */
    bool precedes;                 /* the program being submitted must wait for this one */
};

#endif
