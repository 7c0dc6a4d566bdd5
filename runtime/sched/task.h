/* A unit of scheduling. protocol.h says how its counts and flags change. */
#ifndef SOLDER_SCHED_TASK_H
#define SOLDER_SCHED_TASK_H

#include "runtime/sched/lock.h"

typedef struct Task Task;
typedef struct Worker Worker;

/* What a task does. */
typedef struct {
    int (*run)(void *context, size_t block, size_t blocks, size_t worker);
    void *context;
    const char *name;
    uint64_t number; /* its place in its plan, or else its ticket */
    uint32_t blocks;
} Work;

typedef struct Edge {
    Task *consumer;
    struct Edge *next;
} Edge;

struct Task {
    Work work;
    Edge *consumers;
    Task *next; /* in a queue */

    atomic_uint incomplete;  /* producers that have not completed */
    atomic_uint unannounced; /* producers that have not announced; kept only if `stageable` */
    atomic_uint unfinished;  /* blocks; kept only if there are several */
    uint32_t next_block;     /* under the lock of the queue that holds the task */
    uint32_t producers;      /* what the first two counts start from */

    Lock lock;
    bool announced;       /* under `lock` */
    atomic_bool complete; /* written under `lock` */
    atomic_bool stopped;  /* it failed, was cancelled, or depends on a task that was stopped */
    bool stageable;
    bool staged;
    bool announces; /* it has a stageable consumer, or may yet get one */
    bool replayed;  /* all its edges were there before any task ran, so it never needs `lock` */
};

#endif
