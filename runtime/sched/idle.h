/* What a worker does with an empty queue: steal, spin for a while, sleep.
 *
 * No ready task is left with everyone asleep. Whoever queues one then reads `sleeping` and
 * `searching`; whoever stops searching, to sleep or to work, first updates those counts and then
 * looks at every queue under its lock. One of the two sees the other. */
#ifndef SOLDER_SCHED_IDLE_H
#define SOLDER_SCHED_IDLE_H

#include "runtime/sched/sched.h"

/* Returns a block to run, or none once `stop` is set. */
Block solder_idle_search(Worker *worker, const atomic_bool *stop);

/* Does nothing to a worker that is awake. */
void solder_idle_wake(Worker *worker);

/* Wakes workers until as many are searching as there are new blocks, or cores. */
void solder_idle_recruit(solder_sched *sched, size_t blocks);

#endif
