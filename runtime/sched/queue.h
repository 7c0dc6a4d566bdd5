/* A worker's ready tasks, first in first out. Anyone may add or take. A task stays at the front
 * until its last block is taken, so the queue never points at one that could be complete. */
#ifndef SOLDER_SCHED_QUEUE_H
#define SOLDER_SCHED_QUEUE_H

#include "runtime/sched/task.h"

typedef struct {
    Lock lock;
    _Atomic(Task *) first; /* written under `lock` */
    Task *last;
} Queue;

/* Tasks on their way to a queue. All zeros is an empty batch. */
typedef struct {
    Task *first, *last;
    size_t blocks;
} Batch;

/* One block of a task, or none if `task` is NULL. */
typedef struct {
    Task *task;
    uint32_t index;
} Block;

static inline void batch_prepend(Batch *batch, Task *task)
{
    task->next = batch->first;
    if (!batch->first)
        batch->last = task;
    batch->first = task;
    batch->blocks += task->work.blocks;
}

/* Without the lock, the answer may be stale. */
static inline Task *queue_peek(Queue *queue)
{
    return atomic_load_explicit(&queue->first, memory_order_relaxed);
}

/* Either this sees a task that is being added, or its adder sees all that the caller did before. */
static inline bool queue_is_empty(Queue *queue)
{
    lock_acquire(&queue->lock);
    const bool empty = !queue_peek(queue);
    lock_release(&queue->lock);
    return empty;
}

static inline void queue_add(Queue *queue, Batch batch)
{
    lock_acquire(&queue->lock);
    if (queue_peek(queue))
        queue->last->next = batch.first;
    else
        atomic_store_explicit(&queue->first, batch.first, memory_order_relaxed);
    queue->last = batch.last;
    lock_release(&queue->lock);
}

static inline bool takes_last_block(Block *block)
{
    Task *task = block->task;
    block->index = task->next_block;
    const bool is_last = block->index + 1 == task->work.blocks;
    task->next_block = is_last ? 0 : block->index + 1;
    return is_last;
}

static inline Block queue_take(Queue *queue)
{
    Block block = {0};
    if (!queue_peek(queue))
        return block;
    lock_acquire(&queue->lock);
    block.task = queue_peek(queue);
    if (block.task && (block.task->work.blocks == 1 || takes_last_block(&block)))
        atomic_store_explicit(&queue->first, block.task->next, memory_order_relaxed);
    lock_release(&queue->lock);
    return block;
}

#endif
