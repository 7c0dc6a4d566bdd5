/* Runs a few threads as coroutines, in every order in which their steps can interleave. Memory is
 * sequentially consistent here; weaker orderings are left to ThreadSanitizer. */
#ifndef TESTS_RUNTIME_SCHED_PROTOCOL_EXPLORER_H
#define TESTS_RUNTIME_SCHED_PROTOCOL_EXPLORER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MODEL_THREADS = 3 };

typedef struct {
    void *world; /* all that the threads share */
    size_t world_size;
    void (*reset)(void);
    void (*run)(size_t thread);
    void (*check_end)(void);
} Model;

typedef struct {
    size_t states;
    const char *fault; /* the first one found, or NULL */
} Exploration;

Exploration explore(const Model *subject);

/* Lets the others run. If `busy` is not NULL, the thread goes on only when that is false. */
void explorer_yield(const bool *busy);

/* A thread must report each value that it reads from the world: two states count as one when the
 * world and all such reports are equal. Returns the value. */
uint64_t explorer_saw(uint64_t value);

void explorer_require(bool holds, const char *fault);

#endif
