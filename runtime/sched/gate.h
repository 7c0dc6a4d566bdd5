/* Early dispatch. Each worker has one gate. While a task is staged there, the worker stays awake
 * whenever it is spare, and watches its own queue, where the task lands when the gate opens.
 *
 * A staged task is in no queue, so it cannot run early. A worker at a gate takes any ready work
 * that it sees, so staging starves nobody; and others may steal the task if it is away. */
#ifndef SOLDER_SCHED_GATE_H
#define SOLDER_SCHED_GATE_H

#include "runtime/sched/sched.h"

/* The scheduler's policy: is this work worth staging? */
static inline bool solder_gate_suits(const solder_sched *sched, const Work *work)
{
    return sched->early_dispatch == SOLDER_EARLY_ALWAYS ||
           (sched->early_dispatch == SOLDER_EARLY_AUTO && work->blocks > 1);
}

/* Frees the gates of a staged task that has become ready. Returns whom to give it to: a spare
 * worker that waited for it, or else the opener. */
Worker *solder_gate_open(Worker *opener, Task *task);

#endif
