/* A DAG of tasks that is wired once and run many times. */
#ifndef SOLDER_SCHED_REPLAY_H
#define SOLDER_SCHED_REPLAY_H

#include "runtime/sched/sched.h"

typedef VECTOR(uint32_t) IndexVector;

typedef struct {
    solder_sched *sched;
    Pool *pool;
    Task *tasks;
    size_t count;
    Edge *free_edges;
    IndexVector roots; /* tasks with no producer */
    IndexVector sinks; /* tasks with no consumer */
} Replay;

/* Makes room for so many tasks, with so many producers in all. False if memory runs out. */
bool solder_replay_init(Replay *replay, solder_sched *sched, Pool *pool, size_t tasks,
                        size_t edges);

/* Appends a task, whose producers are earlier ones. */
void solder_replay_add(Replay *replay, const Work *work, const uint32_t *producers, size_t count);

/* Ends the wiring. False if memory runs out. */
bool solder_replay_finish(Replay *replay);

/* Waits for what is in flight, then runs every task once. */
solder_status solder_replay_run(Replay *replay, solder_error *error);

#endif
