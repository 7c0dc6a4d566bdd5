/* The dependency protocol: when a task is staged, and when it becomes ready.
 *
 * A task is opened, wired to its producers and sealed by the driving thread, while those producers
 * may be running. Later the worker that takes its last block announces it, and the worker that
 * finishes its last block completes it.
 *
 * Invariants
 *   1. A task announces at most once, and before it completes: the announcer still has a block to
 *      run.
 *   2. Setting `announced` or `complete` and taking the snapshot of `consumers` is one critical
 *      section, and wiring is another under the same lock. So an edge is either in the snapshot or
 *      credited by wiring: never both, never neither.
 *   3. Edges are only ever added in front, so a snapshot can be walked with no lock held.
 *   4. From opening to sealing both counts carry a hold, so neither can run out. Exactly one
 *      subtraction exhausts each count: its author stages the task, or makes it ready.
 *   5. Whoever stages a task still holds part of its `incomplete` count. So staging happens before
 *      readiness, and `staged` needs no lock.
 *   6. An edge belongs to its consumer. Both may be reused as soon as the consumer is complete, so
 *      a producer touches neither after it has counted `incomplete` down.
 *   7. Whoever exhausts a replayed task's count refills it, so a run leaves the next one ready.
 *
 * Lock order
 *   There is none to get wrong: a task's lock, a queue's lock and a worker's mutex are all leaves.
 *   No thread holds two, and none is held while a task is staged or a kernel runs. */
#ifndef SOLDER_SCHED_PROTOCOL_H
#define SOLDER_SCHED_PROTOCOL_H

#include "runtime/sched/task.h"

/* The protocol's one way out: called once for a stageable task whose producers have all announced,
 * unless all were complete when it was wired. */
void solder_gate_stage(Worker *worker, Task *task);

/* More than any task has producers in flight. */
#define TASK_HOLD (UINT32_C(1) << 31)

/* Returns whether the count has run out, and if so refills it. Whoever holds all that is left has
 * nobody to tell, and saves the atomic subtraction. */
static inline bool count_down(atomic_uint *count, uint32_t amount, const uint32_t *refill)
{
    if (atomic_load_explicit(count, memory_order_acquire) != amount &&
        atomic_fetch_sub_explicit(count, amount, memory_order_acq_rel) != amount)
        return false;
    atomic_store_explicit(count, *refill, memory_order_relaxed);
    return true;
}

static inline bool task_is_complete(Task *task)
{
    return atomic_load_explicit(&task->complete, memory_order_acquire);
}

static inline bool task_is_stopped(Task *task)
{
    return atomic_load_explicit(&task->stopped, memory_order_relaxed);
}

static inline void task_set_stopped(Task *task, bool stopped)
{
    atomic_store_explicit(&task->stopped, stopped, memory_order_relaxed);
}

/* Makes a task, whose `work` is set, wait for so many producers. */
static inline void task_arm(Task *task, uint32_t producers)
{
    task->producers = producers;
    atomic_store_explicit(&task->incomplete, producers, memory_order_relaxed);
    atomic_store_explicit(&task->unannounced, producers, memory_order_relaxed);
    atomic_store_explicit(&task->unfinished, task->work.blocks, memory_order_relaxed);
    task_set_stopped(task, false);
}

/* A task between opening and sealing. */
typedef struct {
    Task *task;
    uint32_t linked;   /* edges from producers that were not complete */
    uint32_t credited; /* those among them whose producer had announced */
} Wiring;

/* Starts a streamed task, in memory that is all zeros or holds a complete one. The lock is left
 * alone: the last occupant's completer may not have released it yet. */
static inline Wiring task_open(Task *task)
{
    task_arm(task, TASK_HOLD);
    atomic_store_explicit(&task->complete, false, memory_order_relaxed);
    task->announced = false;
    task->consumers = NULL;
    return (Wiring){.task = task};
}

static inline bool link_unless_complete(Wiring *wiring, Task *producer, Edge *edge)
{
    lock_acquire(&producer->lock);
    const bool linked = !task_is_complete(producer);
    if (linked) {
        *edge = (Edge){.consumer = wiring->task, .next = producer->consumers};
        producer->consumers = edge;
        wiring->linked++;
        wiring->credited += producer->announced;
    }
    lock_release(&producer->lock);
    return linked;
}

/* Makes the task wait for a streamed producer. Returns whether that took `edge`. */
static inline bool task_wire(Wiring *wiring, Task *producer, Edge *edge)
{
    if (!task_is_complete(producer) && link_unless_complete(wiring, producer, edge))
        return true;
    if (task_is_stopped(producer))
        task_set_stopped(wiring->task, true);
    return false;
}

/* Ends the wiring. Returns whether the task is ready; if not, a producer will find it so. */
static inline bool task_seal(Worker *worker, const Wiring *wiring)
{
    Task *task = wiring->task;
    if (wiring->linked == 0)
        return true;
    const uint32_t to_announce = wiring->linked - wiring->credited;
    if (task->stageable &&
        count_down(&task->unannounced, TASK_HOLD - to_announce, &task->producers))
        solder_gate_stage(worker, task);
    return count_down(&task->incomplete, TASK_HOLD - wiring->linked, &task->producers);
}

static inline Edge *claim_announcement(Task *task)
{
    lock_acquire(&task->lock);
    task->announced = true;
    Edge *snapshot = task->consumers;
    lock_release(&task->lock);
    return snapshot;
}

/* Tells the consumers that all the task's blocks are in workers' hands. */
static inline void task_announce(Worker *worker, Task *task)
{
    const Edge *edge = task->replayed ? task->consumers : claim_announcement(task);
    for (; edge; edge = edge->next) {
        Task *consumer = edge->consumer;
        if (consumer->stageable && count_down(&consumer->unannounced, 1, &consumer->producers))
            solder_gate_stage(worker, consumer);
    }
}

static inline Edge *claim_completion(Task *task)
{
    lock_acquire(&task->lock);
    Edge *snapshot = task->consumers;
    atomic_store_explicit(&task->complete, true, memory_order_release);
    lock_release(&task->lock);
    return snapshot;
}

/* The consumers that a complete task has yet to tell. */
typedef struct {
    const Edge *edge;
    bool stopped;
} Completion;

/* The caller must not touch the task again, and must call task_next_ready() until it gives NULL. */
static inline Completion task_complete(Task *task)
{
    const bool stopped = task_is_stopped(task);
    if (!task->replayed)
        return (Completion){claim_completion(task), stopped};
    task_set_stopped(task, false);
    return (Completion){task->consumers, stopped};
}

/* Returns the next consumer that the completion makes ready, the latest wired first; or NULL. */
static inline Task *task_next_ready(Completion *completion)
{
    while (completion->edge) {
        Task *consumer = completion->edge->consumer;
        completion->edge = completion->edge->next;
        if (completion->stopped)
            task_set_stopped(consumer, true);
        if (count_down(&consumer->incomplete, 1, &consumer->producers))
            return consumer;
    }
    return NULL;
}

#endif
