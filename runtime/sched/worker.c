#include "runtime/sched/worker.h"

#include "runtime/sched/gate.h"
#include "runtime/sched/idle.h"

void solder_worker_give(Worker *worker, const Batch *batch)
{
    queue_add(&worker->queue, batch);
    solder_idle_recruit(worker->sched, batch->blocks);
}

void solder_worker_give_one(Worker *worker, Task *task)
{
    Batch batch = {0};
    batch_add(&batch, task);
    solder_worker_give(worker, &batch);
}

static void release_driver(solder_sched *sched)
{
    atomic_store(&sched->arrived, true);
    solder_idle_wake(&sched->workers[0]);
}

/* Returns a task for the worker to go on with, if there is one that needs no sharing: its inputs
 * are in this core's cache, and it skips the queue. */
static Task *pass_on(Worker *worker, Task *ready)
{
    Task *kept = NULL;
    Batch batch = {0};
    while (ready) {
        Task *task = ready;
        ready = task->next;
        if (task == &worker->sched->waiter)
            release_driver(worker->sched);
        else if (task->staged)
            solder_worker_give_one(solder_gate_open(worker, task), task);
        else if (!kept && task->work.blocks == 1)
            kept = task;
        else
            batch_add(&batch, task);
    }
    if (batch.first)
        solder_worker_give(worker, &batch);
    return kept;
}

static int call_traced(Worker *worker, const Work *work, uint32_t block)
{
    const uint64_t start = solder_system_now();
    const int code = work->run(work->context, block, work->blocks, worker->index);
    solder_trace_block(&worker->trace, work, block, start);
    return code;
}

static bool succeeds(Worker *worker, const Work *work, uint32_t block)
{
    if (atomic_load_explicit(&worker->sched->cancelled, memory_order_relaxed)) {
        solder_sched_note_cancel(worker->sched, work);
        return false;
    }
    const int code = worker->trace.events
                         ? call_traced(worker, work, block)
                         : work->run(work->context, block, work->blocks, worker->index);
    if (code != 0)
        solder_sched_note_failure(worker->sched, work, code);
    return code == 0;
}

/* A stopped task takes the same path as any other, without its kernel. Returns a task to go on
 * with, or NULL. */
static Task *run_block(Worker *worker, Block block)
{
    Task *task = block.task;
    const uint32_t blocks = task->work.blocks;
    if (task->announces && block.index == blocks - 1)
        solder_task_announce(worker, task);
    if (!atomic_load_explicit(&task->stopped, memory_order_relaxed) &&
        !succeeds(worker, &task->work, block.index))
        atomic_store_explicit(&task->stopped, true, memory_order_relaxed);
    worker->stint.blocks++;

    if (blocks > 1 && atomic_fetch_sub_explicit(&task->unfinished, 1, memory_order_acq_rel) > 1)
        return NULL;
    return pass_on(worker, solder_task_complete(task));
}

void solder_worker_serve(Worker *worker, const atomic_bool *stop)
{
    Task *kept = NULL;
    while (!atomic_load_explicit(stop, memory_order_acquire)) {
        Block block = kept ? (Block){.task = kept} : queue_take(&worker->queue);
        if (!block.task)
            block = solder_idle_search(worker, stop);
        kept = block.task ? run_block(worker, block) : NULL;
    }
    if (kept)
        solder_worker_give_one(worker, kept);
}
