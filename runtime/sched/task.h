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
 *
 * Lock order
 *   There is none to get wrong: a task's lock, a queue's lock and a worker's mutex are all leaves.
 *   No thread holds two, and none is held while a task is staged or a kernel runs. */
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
    Task *next; /* in a list of ready tasks */

    atomic_uint incomplete;  /* producers that have not completed */
    atomic_uint unannounced; /* producers that have not announced; kept only if `stageable` */
    atomic_uint unfinished;  /* blocks; kept only if there are several */
    uint32_t next_block;     /* under the lock of the queue that holds the task */
    uint32_t producers;      /* kept only if `replayed` */

    Lock lock;
    bool announced;       /* under `lock` */
    atomic_bool complete; /* written under `lock` */
    atomic_bool stopped;  /* it failed, was cancelled, or depends on a task that was stopped */
    bool stageable;
    bool staged;
    bool announces; /* it has a stageable consumer, or may yet get one */
    bool replayed;  /* all its edges were there before any task ran, so it never needs `lock` */
};

/* A task between opening and sealing. */
typedef struct {
    Task *task;
    uint32_t linked;   /* edges from producers that were not complete */
    uint32_t credited; /* those among them whose producer had announced */
} Wiring;

/* Starts a streamed task, in memory that is all zeros or holds a complete one. The caller sets
 * `work`, `stageable` and `announces` first. */
Wiring solder_task_open(Task *task);

/* Makes the task wait for a streamed producer. Returns whether that took `edge`. */
bool solder_task_wire(Wiring *wiring, Task *producer, Edge *edge);

/* Ends the wiring. Returns whether the task is ready; if not, a producer will find it so. */
bool solder_task_seal(Worker *worker, const Wiring *wiring);

/* Sets the counts of a task that waits for `producers` replayed tasks. */
void solder_task_arm(Task *task, uint32_t producers);

/* Tells the consumers that all the task's blocks are in workers' hands. */
void solder_task_announce(Worker *worker, Task *task);

/* Returns the consumers that this makes ready, linked by `next`, the earliest wired first.
 * A replayed task is left armed for its next run. */
Task *solder_task_complete(Task *task);

/* The protocol's one way out: called once for a stageable task whose producers have all announced,
 * unless all were complete when it was wired. */
void solder_gate_stage(Worker *worker, Task *task);

#endif
