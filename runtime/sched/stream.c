#include "runtime/sched/stream.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/sched/gate.h"
#include "runtime/sched/worker.h"

#include <inttypes.h>

enum { EDGES_PER_SLOT = 4 };

bool solder_stream_init(Stream *stream, Pool *pool, size_t window)
{
    size_t slots = 1;
    while (slots < window)
        slots *= 2;
    *stream = (Stream){.slots = solder_pool_zeroed(pool, slots, sizeof(Slot)),
                       .edges = solder_pool_alloc(pool, slots * EDGES_PER_SLOT, sizeof(Edge)),
                       .window = window,
                       .slot_mask = slots - 1,
                       .edge_mask = slots * EDGES_PER_SLOT - 1,
                       .oldest = 1,
                       .next = 1};
    return stream->slots && stream->edges;
}

static Slot *slot_of(const Stream *stream, solder_ticket ticket)
{
    return &stream->slots[ticket & stream->slot_mask];
}

/* Works until the task is complete. */
static void await(solder_sched *sched, Task *task)
{
    if (task_is_complete(task))
        return;
    Worker *driver = &sched->workers[0];
    atomic_store_explicit(&sched->arrived, false, memory_order_relaxed);
    Edge edge;
    Wiring wiring = task_open(&sched->waiter);
    task_wire(&wiring, task, &edge);
    if (!task_seal(driver, &wiring))
        solder_worker_serve(driver, (Batch){0}, &sched->arrived);
}

/* Goes from the newest back, since by the time that is complete the others mostly are. */
static void retire(solder_sched *sched, size_t count)
{
    Stream *stream = &sched->stream;
    if (count == 0)
        return;
    for (size_t i = count; i-- > 0;)
        await(sched, &slot_of(stream, stream->oldest + i)->task);
    stream->oldest += count;
    stream->oldest_edge = slot_of(stream, stream->oldest - 1)->edges_end;
}

static size_t unretired(const Stream *stream)
{
    return (size_t)(stream->next - stream->oldest);
}

/* A quarter at a time, so that the driver does not switch between wiring and working per task. */
static void make_room(solder_sched *sched)
{
    retire(sched, (unretired(&sched->stream) + 3) / 4);
}

void solder_stream_await(solder_sched *sched, solder_ticket last)
{
    if (last >= sched->stream.oldest)
        retire(sched, (size_t)(last + 1 - sched->stream.oldest));
}

void solder_stream_drain(solder_sched *sched)
{
    retire(sched, unretired(&sched->stream));
}

solder_status solder_stream_check(const Stream *stream, const solder_ticket *tickets, size_t count,
                                  solder_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (tickets[i] >= stream->next)
            return solder_fail(error, SOLDER_INVALID, "ticket %" PRIu64 " has not been given out",
                               tickets[i]);
    return SOLDER_OK;
}

solder_status solder_stream_open(solder_sched *sched, const Work *work, solder_error *error)
{
    Stream *stream = &sched->stream;
    solder_sched_begin(sched);
    if (unretired(stream) == stream->window)
        make_room(sched);
    if (atomic_load(&sched->cancelled))
        solder_sched_note_cancel(sched, work);
    const solder_status status = atomic_load(&sched->status);
    if (status != SOLDER_OK)
        return solder_fail(error, status, "earlier work %s; solder_sched_wait() says where",
                           status == SOLDER_FAILED ? "failed" : "was cancelled");

    Task *task = &slot_of(stream, stream->next)->task;
    task->work = *work;
    task->stageable = solder_gate_suits(sched, work);
    task->announces = sched->early_dispatch != SOLDER_EARLY_NEVER;
    stream->wiring = task_open(task);
    stream->horizon = stream->oldest;
    return SOLDER_OK;
}

/* A producer that had retired at the opening succeeded, or the opening would have been refused; or
 * else its failure has been reported. One that retires here keeps its slot until the next opening,
 * and so can still pass on its failure. */
void solder_stream_follow(solder_sched *sched, const solder_ticket *producers, size_t count)
{
    Stream *stream = &sched->stream;
    for (const solder_ticket *producer = producers; count > 0; producer++, count--) {
        if (*producer < stream->horizon)
            continue;
        while (stream->next_edge - stream->oldest_edge > stream->edge_mask && unretired(stream) > 0)
            make_room(sched);
        Edge *edge = &stream->edges[stream->next_edge & stream->edge_mask];
        stream->next_edge += task_wire(&stream->wiring, &slot_of(stream, *producer)->task, edge);
    }
}

solder_ticket solder_stream_seal(solder_sched *sched)
{
    Stream *stream = &sched->stream;
    Worker *driver = &sched->workers[0];
    Slot *slot = slot_of(stream, stream->next);
    slot->edges_end = stream->next_edge;
    if (task_seal(driver, &stream->wiring))
        solder_worker_give(slot->task.staged ? solder_gate_open(driver, &slot->task) : driver,
                           &slot->task);
    return stream->next++;
}

static solder_status check_task(const solder_sched *sched, const solder_task *task,
                                solder_error *error)
{
    if (!task->run)
        return solder_fail(error, SOLDER_INVALID, "solder_task.run is not set");
    if (task->blocks > SOLDER_MAX_BLOCKS)
        return solder_fail(error, SOLDER_TOO_LARGE, "%zu blocks are past the limit of %d",
                           task->blocks, SOLDER_MAX_BLOCKS);
    return solder_stream_check(&sched->stream, task->after, task->after_count, error);
}

solder_status solder_sched_submit(solder_sched *sched, const solder_task *task,
                                  solder_ticket *ticket, solder_error *error)
{
    solder_task widened;
    task = SOLDER_WIDEN(solder_task, task, after_count, &widened);
    if (!task)
        return solder_fail(error, SOLDER_INVALID, "solder_task.size is not set");
    solder_status status = check_task(sched, task, error);
    if (status != SOLDER_OK)
        return status;
    const Work work = {.run = task->run,
                       .context = task->context,
                       .name = task->name ? task->name : "task",
                       .number = sched->stream.next,
                       .blocks = task->blocks ? (uint32_t)task->blocks : 1};
    status = solder_stream_open(sched, &work, error);
    if (status != SOLDER_OK)
        return status;
    solder_stream_follow(sched, task->after, task->after_count);
    const solder_ticket given = solder_stream_seal(sched);
    if (ticket)
        *ticket = given;
    return SOLDER_OK;
}
