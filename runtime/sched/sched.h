/* The scheduler's state. Each field says who may touch it; protocol.h has the protocol. */
#ifndef SOLDER_SCHED_SCHED_H
#define SOLDER_SCHED_SCHED_H

#include "runtime/sched/queue.h"
#include "runtime/sched/stream.h"
#include "runtime/sched/trace.h"

#include <pthread.h>
#include <solder/sched.h>
#include <stdalign.h>

typedef enum { WORKER_BUSY, WORKER_SEARCHING, WORKER_ASLEEP } WorkerState;

/* How the work since a worker's last steal has gone. */
typedef struct {
    uint64_t start;
    uint64_t blocks;
    uint64_t pause; /* nanoseconds to wait before the next steal */
} LastSteal;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a cache line for each audience */
struct Worker {
    /* Its own. */
    solder_sched *sched;
    size_t index;
    LastSteal last_steal;
    Trace trace;

    alignas(CACHE_LINE) Queue queue;

    alignas(CACHE_LINE) _Atomic WorkerState state;
    _Atomic(Task *) gate; /* the task staged here; only compared, since it may be gone */
    pthread_mutex_t mutex;
    pthread_cond_t woken;
    pthread_t thread;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a cache line for each audience */
struct solder_sched {
    /* Fixed, or seldom written. */
    Worker *workers; /* the first is the driving thread */
    size_t threads;
    size_t cores;
    solder_early_dispatch early_dispatch;
    atomic_bool closing;
    atomic_bool cancelled;
    _Atomic solder_status status; /* whoever moves it from SOLDER_OK writes `failure` */

    alignas(CACHE_LINE) atomic_int sleeping;
    alignas(CACHE_LINE) atomic_int searching;

    /* The driver waits by making `waiter` a consumer. Instead of running, that sets `arrived`. */
    alignas(CACHE_LINE) Task waiter;
    alignas(CACHE_LINE) atomic_bool arrived;

    /* The driver's. */
    alignas(CACHE_LINE) Stream stream;
    bool in_flight;           /* something has started since the last wait */
    solder_program *streamed; /* the programs that may be in flight */
    size_t started;           /* workers that are set up */
    Pool pool;
    solder_error failure; /* read once nothing runs */
};

/* Notes that work is about to start. A cancel from before the first such call is forgotten. */
static inline void solder_sched_begin(solder_sched *sched)
{
    if (!sched->in_flight)
        atomic_store(&sched->cancelled, false);
    sched->in_flight = true;
}

#endif
