/* Running ready tasks, and passing on those that they make ready. */
#ifndef SOLDER_SCHED_WORKER_H
#define SOLDER_SCHED_WORKER_H

#include "runtime/sched/sched.h"

/* Runs tasks, starting with `ready`, until `stop` is set. Whoever sets it must then wake the
 * worker. */
void solder_worker_serve(Worker *worker, Batch ready, const atomic_bool *stop);

/* Queues a ready task on a worker, and sees to it that someone comes for it. */
void solder_worker_give(Worker *worker, Task *task);

/* Keeps the cancel for solder_sched_wait(), unless some work has failed before it. */
void solder_sched_note_cancel(solder_sched *sched, const Work *work);

#endif
