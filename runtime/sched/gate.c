#include "runtime/sched/gate.h"

#include "runtime/sched/idle.h"

static bool is_spare(Worker *worker)
{
    return atomic_load(&worker->state) != WORKER_BUSY;
}

static bool take_gate(Worker *worker, Task *task)
{
    Task *none = NULL;
    return !atomic_load(&worker->gate) &&
           atomic_compare_exchange_strong(&worker->gate, &none, task);
}

/* Returns how many of the `wanted` gates it could not find. */
static size_t take_gates(Worker *stager, Task *task, size_t wanted, bool spare_only)
{
    solder_sched *sched = stager->sched;
    for (size_t i = 1; i <= sched->threads && wanted > 0; i++) {
        Worker *worker = &sched->workers[(stager->index + i) % sched->threads];
        if ((spare_only && !is_spare(worker)) || !take_gate(worker, task))
            continue;
        task->staged = true;
        wanted--;
        solder_trace_staging(&stager->trace, &task->work, worker->index);
        solder_idle_wake(worker);
    }
    return wanted;
}

/* A split task also takes the gates of busy workers: those that run its producers' blocks become
 * spare one by one, and all but the last would otherwise go to sleep. */
void solder_gate_stage(Worker *worker, Task *task)
{
    const size_t missing = take_gates(worker, task, task->work.blocks, true);
    if (task->work.blocks > 1)
        take_gates(worker, task, missing, false);
}

Worker *solder_gate_open(Worker *opener, Task *task)
{
    Worker *heir = opener;
    task->staged = false;
    for (size_t i = 0; i < opener->sched->threads; i++) {
        Worker *worker = &opener->sched->workers[i];
        if (atomic_load(&worker->gate) != task)
            continue;
        atomic_store(&worker->gate, NULL);
        if (heir == opener && is_spare(worker))
            heir = worker;
    }
    return heir;
}
