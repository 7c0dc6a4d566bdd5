/* Running ready tasks, and passing on those that they make ready. */
#ifndef SOLDER_SCHED_WORKER_H
#define SOLDER_SCHED_WORKER_H

#include "runtime/sched/sched.h"

/* Runs tasks until `stop` is set. Whoever sets it must then wake the worker. */
void solder_worker_serve(Worker *worker, const atomic_bool *stop);

/* Queues ready tasks on a worker, and sees to it that others come to share them. */
void solder_worker_give(Worker *worker, const Batch *batch);
void solder_worker_give_one(Worker *worker, Task *task);

#endif
