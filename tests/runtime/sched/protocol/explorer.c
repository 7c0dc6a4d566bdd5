#include "tests/runtime/sched/protocol/explorer.h"

#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 13, MOST_WORLD_BYTES = 1 << 10, TABLE_SIZE = 1 << 19 };

typedef struct {
    ucontext_t context;
    uint64_t history;
    const bool *busy;
    bool finished;
    char stack[STACK_BYTES];
} Thread;

static const Model *model;
static Exploration result;
static ucontext_t home;
static Thread threads[MODEL_THREADS];
static Thread *current;
static uint64_t visited[TABLE_SIZE];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 29;
}

uint64_t explorer_saw(uint64_t value)
{
    current->history = mix(current->history, value);
    return value;
}

void explorer_yield(const bool *busy)
{
    if (!current)
        return;
    current->busy = busy;
    swapcontext(&current->context, &home);
}

void explorer_require(bool holds, const char *fault)
{
    if (!holds && !result.fault)
        result.fault = fault;
}

static void thread_main(void)
{
    model->run((size_t)(current - threads));
    current->finished = true;
}

static void step(size_t thread)
{
    current = &threads[thread];
    explorer_saw(0);
    swapcontext(&home, &current->context);
    current = NULL;
}

static void start(void)
{
    model->reset();
    for (size_t i = 0; i < MODEL_THREADS; i++) {
        threads[i] = (Thread){0};
        getcontext(&threads[i].context);
        threads[i].context.uc_stack = (stack_t){.ss_sp = threads[i].stack, .ss_size = STACK_BYTES};
        threads[i].context.uc_link = &home;
        makecontext(&threads[i].context, thread_main, 0);
    }
}

static bool is_new_state(void)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < model->world_size; i++)
        hash = mix(hash, ((const unsigned char *)model->world)[i]);
    for (size_t i = 0; i < MODEL_THREADS; i++)
        hash = mix(hash, threads[i].history);
    size_t slot = hash % TABLE_SIZE;
    while (visited[slot] && visited[slot] != hash)
        slot = (slot + 1) % TABLE_SIZE;
    if (visited[slot])
        return false;
    visited[slot] = hash;
    explorer_require(++result.states < TABLE_SIZE / 2, "too many states");
    return true;
}

static void search(void);

/* A coroutine can be copied, provided that the copy goes back to where it came from. */
static void step_and_undo(size_t thread)
{
    char world[MOST_WORLD_BYTES];
    const Thread before = threads[thread];
    memcpy(world, model->world, model->world_size);
    step(thread);
    search();
    threads[thread] = before;
    memcpy(model->world, world, model->world_size);
}

static void search(void)
{
    if (result.fault || !is_new_state())
        return;
    size_t finished = 0, blocked = 0;
    for (size_t i = 0; i < MODEL_THREADS; i++) {
        if (threads[i].finished)
            finished++;
        else if (threads[i].busy && *threads[i].busy)
            blocked++;
        else
            step_and_undo(i);
    }
    explorer_require(blocked == 0 || blocked + finished < MODEL_THREADS, "deadlock");
    if (finished == MODEL_THREADS)
        model->check_end();
}

Exploration explore(const Model *subject)
{
    model = subject;
    result = (Exploration){0};
    memset(visited, 0, sizeof visited);
    explorer_require(model->world_size <= MOST_WORLD_BYTES, "the world is too large");
    start();
    search();
    return result;
}
