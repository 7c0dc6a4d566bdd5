#include "runtime/sched/worker.h"

#include "runtime/base/error.h"
#include "runtime/sched/gate.h"
#include "runtime/sched/idle.h"

#include <inttypes.h>

static void give_all(Worker *worker, Batch batch)
{
    queue_add(&worker->queue, batch);
    solder_idle_recruit(worker->sched, batch.blocks);
}

void solder_worker_give(Worker *worker, Task *task)
{
    Batch batch = {0};
    batch_prepend(&batch, task);
    give_all(worker, batch);
}

/* The first task skips the queue unless it is split, since its inputs are in this core's cache.
 * Returns that task, or NULL. */
static inline Task *keep_first(Worker *worker, Batch batch)
{
    Task *kept = NULL;
    if (batch.first && batch.first->work.blocks == 1) {
        kept = batch.first;
        batch.first = kept->next;
        batch.blocks--;
    }
    if (batch.first)
        give_all(worker, batch);
    return kept;
}

static void release_driver(solder_sched *sched)
{
    atomic_store(&sched->arrived, true);
    solder_idle_wake(&sched->workers[0]);
}

/* Returns a task to go on with, or NULL. */
static Task *complete(Worker *worker, Task *task)
{
    Batch batch = {0};
    Completion completion = task_complete(task);
    for (Task *ready; (ready = task_next_ready(&completion));) {
        if (ready == &worker->sched->waiter)
            release_driver(worker->sched);
        else if (ready->staged)
            solder_worker_give(solder_gate_open(worker, ready), ready);
        else
            batch_prepend(&batch, ready);
    }
    return keep_first(worker, batch);
}

static bool is_first_to_end(solder_sched *sched, solder_status status)
{
    solder_status expected = SOLDER_OK;
    return atomic_compare_exchange_strong(&sched->status, &expected, status);
}

static void note_failure(solder_sched *sched, const Work *work, int code)
{
    if (is_first_to_end(sched, SOLDER_FAILED))
        solder_fail(&sched->failure, SOLDER_FAILED, "command %" PRIu64 " (%s) failed with code %d",
                    work->number, work->name, code);
}

void solder_sched_note_cancel(solder_sched *sched, const Work *work)
{
    if (is_first_to_end(sched, SOLDER_CANCELLED))
        solder_fail(&sched->failure, SOLDER_CANCELLED, "cancelled at command %" PRIu64 " (%s)",
                    work->number, work->name);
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
        note_failure(worker->sched, work, code);
    return code == 0;
}

/* A stopped task takes the same path as any other, without its kernel. Returns a task to go on
 * with, or NULL. */
static Task *run_block(Worker *worker, Block block)
{
    Task *task = block.task;
    const uint32_t blocks = task->work.blocks;
    if (task->announces && block.index == blocks - 1)
        task_announce(worker, task);
    if (!task_is_stopped(task) && !succeeds(worker, &task->work, block.index))
        task_set_stopped(task, true);
    worker->last_steal.blocks++;
    if (blocks > 1 && !count_down(&task->unfinished, 1, &task->work.blocks))
        return NULL;
    return complete(worker, task);
}

void solder_worker_serve(Worker *worker, Batch ready, const atomic_bool *stop)
{
    Task *kept = keep_first(worker, ready);
    while (!atomic_load_explicit(stop, memory_order_acquire)) {
        Block block = kept ? (Block){.task = kept} : queue_take(&worker->queue);
        if (!block.task)
            block = solder_idle_search(worker, stop);
        kept = block.task ? run_block(worker, block) : NULL;
    }
    if (kept)
        solder_worker_give(worker, kept);
}
