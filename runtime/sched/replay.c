#include "runtime/sched/replay.h"

#include "runtime/sched/gate.h"
#include "runtime/sched/worker.h"

bool solder_replay_init(Replay *replay, solder_sched *sched, Pool *pool, size_t tasks, size_t edges)
{
    /* Any task may be a sink, with an edge to the waiter. */
    *replay = (Replay){.sched = sched,
                       .pool = pool,
                       .tasks = solder_pool_alloc(pool, tasks, sizeof(Task)),
                       .free_edges = solder_pool_alloc(pool, edges + tasks, sizeof(Edge))};
    return replay->tasks && replay->free_edges;
}

static void link_tasks(Replay *replay, Task *producer, Task *consumer)
{
    Edge *edge = replay->free_edges++;
    *edge = (Edge){.consumer = consumer, .next = producer->consumers};
    producer->consumers = edge;
    producer->announces |= consumer->stageable;
}

void solder_replay_add(Replay *replay, const Work *work, const uint32_t *producers, size_t count)
{
    Task *task = &replay->tasks[replay->count++];
    *task = (Task){
        .work = *work, .stageable = solder_gate_suits(replay->sched, work), .replayed = true};
    task_arm(task, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        link_tasks(replay, &replay->tasks[producers[i]], task);
}

bool solder_replay_finish(Replay *replay)
{
    for (uint32_t i = 0; i < replay->count; i++) {
        Task *task = &replay->tasks[i];
        if (task->producers == 0 && !PUSH(replay->pool, &replay->roots, i))
            return false;
        if (task->consumers)
            continue;
        if (!PUSH(replay->pool, &replay->sinks, i))
            return false;
        link_tasks(replay, task, &replay->sched->waiter);
    }
    return true;
}

solder_status solder_replay_run(Replay *replay, solder_error *error)
{
    solder_sched *sched = replay->sched;
    solder_sched_begin(sched);
    solder_stream_drain(sched);
    if (replay->count == 0 || atomic_load(&sched->status) != SOLDER_OK)
        return solder_sched_wait(sched, error);

    task_arm(&sched->waiter, replay->sinks.count);
    atomic_store_explicit(&sched->arrived, false, memory_order_relaxed);
    Batch roots = {0};
    for (size_t i = replay->roots.count; i-- > 0;)
        batch_prepend(&roots, &replay->tasks[replay->roots.at[i]]);
    solder_worker_serve(&sched->workers[0], roots, &sched->arrived);
    return solder_sched_wait(sched, error);
}
