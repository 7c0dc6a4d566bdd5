/* Running ready tasks, and passing on those that they make ready. */
#ifndef SOLDER_SCHED_WORKER_H
#define SOLDER_SCHED_WORKER_H

#include "runtime/sched/sched.h"

/* Runs tasks, starting with `kept` if there is one, until `stop` is set. Whoever sets it must then
 * wake the worker. */
void solder_worker_serve(Worker *worker, Task *kept, const atomic_bool *stop);

/* Queues a ready task on a worker, and sees to it that someone comes for it. */
void solder_worker_give(Worker *worker, Task *task);

/* Does so for a batch, except that the first task is returned for the worker to keep, unless it is
 * split. It skips the queue, and its inputs are in this core's cache. */
Task *solder_worker_share(Worker *worker, Batch batch);

#endif
