#include "runtime/sched/task.h"

/* More than any task has producers in flight. */
#define HOLD (UINT32_C(1) << 31)

/* Returns whether the count has run out. Whoever holds all that is left has nobody to tell. */
static bool count_down(atomic_uint *count, uint32_t amount)
{
    return atomic_load_explicit(count, memory_order_acquire) == amount ||
           atomic_fetch_sub_explicit(count, amount, memory_order_acq_rel) == amount;
}

static bool is_complete(Task *task)
{
    return atomic_load_explicit(&task->complete, memory_order_acquire);
}

static bool is_stopped(Task *task)
{
    return atomic_load_explicit(&task->stopped, memory_order_relaxed);
}

static void set_stopped(Task *task, bool stopped)
{
    atomic_store_explicit(&task->stopped, stopped, memory_order_relaxed);
}

void solder_task_arm(Task *task, uint32_t producers)
{
    atomic_store_explicit(&task->incomplete, producers, memory_order_relaxed);
    atomic_store_explicit(&task->unannounced, producers, memory_order_relaxed);
    atomic_store_explicit(&task->unfinished, task->work.blocks, memory_order_relaxed);
    set_stopped(task, false);
    task->next_block = 0;
    task->staged = false;
}

/* The lock is left alone: the last occupant's completer may not have released it yet. */
Wiring solder_task_open(Task *task)
{
    solder_task_arm(task, HOLD);
    atomic_store_explicit(&task->complete, false, memory_order_relaxed);
    task->announced = false;
    task->consumers = NULL;
    return (Wiring){.task = task};
}

static bool link_unless_complete(Wiring *wiring, Task *producer, Edge *edge)
{
    lock_acquire(&producer->lock);
    const bool linked = !is_complete(producer);
    if (linked) {
        *edge = (Edge){.consumer = wiring->task, .next = producer->consumers};
        producer->consumers = edge;
        wiring->linked++;
        wiring->credited += producer->announced;
    }
    lock_release(&producer->lock);
    return linked;
}

bool solder_task_wire(Wiring *wiring, Task *producer, Edge *edge)
{
    if (!is_complete(producer) && link_unless_complete(wiring, producer, edge))
        return true;
    if (is_stopped(producer))
        set_stopped(wiring->task, true);
    return false;
}

bool solder_task_seal(Worker *worker, const Wiring *wiring)
{
    Task *task = wiring->task;
    if (wiring->linked == 0)
        return true;
    const uint32_t to_announce = wiring->linked - wiring->credited;
    if (task->stageable && count_down(&task->unannounced, HOLD - to_announce))
        solder_gate_stage(worker, task);
    return count_down(&task->incomplete, HOLD - wiring->linked);
}

static Edge *claim_announcement(Task *task)
{
    lock_acquire(&task->lock);
    task->announced = true;
    Edge *snapshot = task->consumers;
    lock_release(&task->lock);
    return snapshot;
}

void solder_task_announce(Worker *worker, Task *task)
{
    const Edge *edge = task->replayed ? task->consumers : claim_announcement(task);
    for (; edge; edge = edge->next)
        if (edge->consumer->stageable && count_down(&edge->consumer->unannounced, 1))
            solder_gate_stage(worker, edge->consumer);
}

static Edge *claim_completion(Task *task)
{
    lock_acquire(&task->lock);
    Edge *snapshot = task->consumers;
    atomic_store_explicit(&task->complete, true, memory_order_release);
    lock_release(&task->lock);
    return snapshot;
}

static Edge *rearm(Task *task)
{
    solder_task_arm(task, task->producers);
    return task->consumers;
}

Task *solder_task_complete(Task *task)
{
    const bool stopped = is_stopped(task);
    const Edge *edge = task->replayed ? rearm(task) : claim_completion(task);
    Task *ready = NULL;
    while (edge) {
        Task *consumer = edge->consumer;
        edge = edge->next;
        if (stopped)
            set_stopped(consumer, true);
        if (count_down(&consumer->incomplete, 1)) {
            consumer->next = ready;
            ready = consumer;
        }
    }
    return ready;
}
