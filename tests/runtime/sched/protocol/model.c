/* Two producers announce and complete while a third thread wires consumers to them. One consumer
 * needs both, and the other only the first. The second producer fails. */
#include "tests/runtime/sched/protocol/model.h"

#include "tests/runtime/sched/protocol/instrument.h"

#ifndef MODEL
#define MODEL real_model
#endif
#define JOIN(a, b) a##b
#define STAGE_OF(model) JOIN(model, _stage)
#define solder_gate_stage STAGE_OF(MODEL)

#include "runtime/sched/protocol.h"

#include <string.h>

enum { PRODUCERS = 2, CONSUMERS = 2, FAILING = 1 };
static const size_t producers_of[CONSUMERS] = {2, 1};

static struct {
    Task producers[PRODUCERS], consumers[CONSUMERS];
    Edge edges[CONSUMERS][PRODUCERS];
    bool published[PRODUCERS], finished[PRODUCERS];
    bool had_to_wait[CONSUMERS];
    int stagings[CONSUMERS], releases[CONSUMERS];
} world;

static void saw_under(const Lock *lock)
{
    const Task *task = (const Task *)((const char *)lock - offsetof(Task, lock));
    explorer_saw(task->announced);
    explorer_saw((uintptr_t)task->consumers);
}

void solder_gate_stage(Worker *worker, Task *task)
{
    (void)worker;
    explorer_yield(NULL);
    const size_t consumer = (size_t)(task - world.consumers);
    for (size_t i = 0; i < producers_of[consumer]; i++)
        explorer_require(world.published[i], "staged before a producer was published");
    explorer_require(world.stagings[consumer]++ == 0, "staged twice");
    explorer_require(world.releases[consumer] == 0, "staged after it was ready");
}

static void release(const Task *task)
{
    const size_t consumer = (size_t)(task - world.consumers);
    for (size_t i = 0; i < producers_of[consumer]; i++)
        explorer_require(world.finished[i], "ready before a producer finished");
    explorer_require(world.releases[consumer]++ == 0, "ready twice");
    explorer_require(task->stopped == (producers_of[consumer] > FAILING), "stopped wrongly");
}

static void produce(size_t index)
{
    Task *task = &world.producers[index];
    world.published[index] = true;
    task_announce(NULL, task);
    task_set_stopped(task, index == FAILING);
    world.finished[index] = true;
    Completion completion = task_complete(task);
    for (const Task *ready; (ready = task_next_ready(&completion));)
        release(ready);
}

static void wire(size_t index)
{
    Wiring wiring = {.task = &world.consumers[index]};
    for (size_t i = 0; i < producers_of[index]; i++)
        world.had_to_wait[index] |= task_wire(&wiring, &world.producers[i], &world.edges[index][i]);
    if (task_seal(NULL, &wiring))
        release(wiring.task);
}

static void run(size_t thread)
{
    if (thread < PRODUCERS)
        produce(thread);
    else
        for (size_t i = 0; i < CONSUMERS; i++)
            wire(i);
}

/* Nobody can see a task before its first edge, so opening needs no exploring. */
static void reset(void)
{
    memset(&world, 0, sizeof world);
    for (size_t i = 0; i < CONSUMERS; i++) {
        world.consumers[i].stageable = true;
        task_open(&world.consumers[i]);
    }
}

/* A count that has gone below zero wraps round to more than it ever held. */
static bool was_overdrawn(const Task *task)
{
    return task->unannounced > TASK_HOLD;
}

static void check_end(void)
{
    for (size_t i = 0; i < CONSUMERS; i++) {
        explorer_require(world.releases[i] == 1, "never ready");
        explorer_require(!was_overdrawn(&world.consumers[i]), "an edge counted twice");
        explorer_require(world.stagings[i] == world.had_to_wait[i], "lost its early dispatch");
    }
}

const Model MODEL = {&world, sizeof world, reset, run, check_end};
