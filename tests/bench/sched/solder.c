#include "runtime/sched/replay.h"
#include "tests/bench/sched/contender.h"

#include <stdlib.h>

typedef struct {
    const Dag *dag;
    uint32_t task;
} Argument;

typedef struct {
    Pool pool;
    const Dag *dag;
    solder_sched *sched;
    Replay replay;
    Argument *arguments;
    solder_ticket *tickets, *after;
} State;

static int call_body(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)block, (void)blocks, (void)worker;
    const Argument *argument = context;
    argument->dag->body(argument->dag, argument->task);
    return 0;
}

static void *create(const Dag *dag, int threads)
{
    State *s = need(calloc(1, sizeof *s), "memory");
    s->pool = solder_pool(NULL);
    s->dag = dag;
    s->arguments = need(solder_pool_alloc(&s->pool, dag->count, sizeof(Argument)), "memory");
    s->tickets = need(solder_pool_alloc(&s->pool, dag->count, sizeof(solder_ticket)), "memory");
    s->after = need(solder_pool_alloc(&s->pool, dag->count, sizeof(solder_ticket)), "memory");
    const solder_sched_options options = {.size = sizeof options, .threads = (size_t)threads};
    solder_sched_create(&options, &s->sched, NULL);
    need(s->sched, "a scheduler");

    if (!solder_replay_init(&s->replay, s->sched, &s->pool, dag->count, dag->starts[dag->count]))
        need(NULL, "memory");
    for (uint32_t i = 0; i < dag->count; i++) {
        s->arguments[i] = (Argument){dag, i};
        const Work work = {.run = call_body, .context = &s->arguments[i], .name = "", .blocks = 1};
        solder_replay_add(&s->replay, &work, &dag->deps[dag->starts[i]],
                          dag->starts[i + 1] - dag->starts[i]);
    }
    return need(solder_replay_finish(&s->replay) ? s : NULL, "memory");
}

static void replay(void *state, size_t times)
{
    State *s = state;
    while (times-- > 0)
        solder_replay_run(&s->replay, NULL);
}

static void stream(void *state, size_t times)
{
    State *s = state;
    const Dag *dag = s->dag;
    solder_task task = {.size = sizeof task, .run = call_body, .after = s->after};
    while (times-- > 0) {
        for (uint32_t i = 0; i < dag->count; i++) {
            task.context = &s->arguments[i];
            task.after_count = 0;
            for (uint32_t k = dag->starts[i]; k < dag->starts[i + 1]; k++)
                s->after[task.after_count++] = s->tickets[dag->deps[k]];
            solder_sched_submit(s->sched, &task, &s->tickets[i], NULL);
        }
        solder_sched_wait(s->sched, NULL);
    }
}

static void destroy(void *state)
{
    State *s = state;
    solder_sched_destroy(s->sched);
    solder_pool_release(&s->pool);
    free(s);
}

const Contender solder_contender = {"solder", create, {replay, stream}, destroy};
