/* A scheduler's life, and how its work ends. */
#include "runtime/sched/sched.h"

#include "runtime/base/error.h"
#include "runtime/base/sized.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/worker.h"

enum { DEFAULT_WINDOW = 1024 };

static solder_status check_options(const solder_sched_options *options, solder_error *error)
{
    if (options->threads > SOLDER_MAX_THREADS)
        return solder_fail(error, SOLDER_TOO_LARGE, "%zu threads are past the limit of %d",
                           options->threads, SOLDER_MAX_THREADS);
    if (options->window > SOLDER_MAX_WINDOW)
        return solder_fail(error, SOLDER_TOO_LARGE, "a window of %zu is past the limit of %d",
                           options->window, SOLDER_MAX_WINDOW);
    if ((unsigned)options->early_dispatch > SOLDER_EARLY_ALWAYS)
        return solder_fail(error, SOLDER_INVALID, "there is no early dispatch mode %d",
                           (int)options->early_dispatch);
    return SOLDER_OK;
}

static void configure(solder_sched *sched, const solder_sched_options *options)
{
    sched->cores = solder_system_cores();
    sched->threads = options->threads ? options->threads : sched->cores;
    if (sched->threads > SOLDER_MAX_THREADS)
        sched->threads = SOLDER_MAX_THREADS;

    /* A worker at a gate spins, which is only free if it has a core to itself. */
    const bool crowded = sched->threads > sched->cores;
    sched->early_dispatch = options->early_dispatch;
    if (sched->threads == 1 || (crowded && options->early_dispatch == SOLDER_EARLY_AUTO))
        sched->early_dispatch = SOLDER_EARLY_NEVER;
}

static bool allocate(solder_sched *sched, const solder_sched_options *options)
{
    sched->workers = solder_system_lines(&sched->pool, sched->threads, sizeof(Worker));
    if (!sched->workers)
        return false;
    for (size_t i = 0; i < sched->threads; i++) {
        sched->workers[i] = (Worker){.sched = sched,
                                     .index = i,
                                     .mutex = PTHREAD_MUTEX_INITIALIZER,
                                     .woken = PTHREAD_COND_INITIALIZER};
        if (!solder_trace_init(&sched->workers[i].trace, &sched->pool, options->trace_events))
            return false;
    }
    return solder_stream_init(&sched->stream, &sched->pool,
                              options->window ? options->window : DEFAULT_WINDOW);
}

static void *serve(void *worker)
{
    solder_worker_serve(worker, (Batch){0}, &((Worker *)worker)->sched->closing);
    return NULL;
}

static solder_status start_threads(solder_sched *sched, solder_error *error)
{
    for (sched->started = 1; sched->started < sched->threads; sched->started++) {
        Worker *worker = &sched->workers[sched->started];
        const int code = pthread_create(&worker->thread, NULL, serve, worker);
        if (code != 0)
            return solder_fail(error, SOLDER_FAILED, "cannot start thread %zu of %zu: error %d",
                               sched->started + 1, sched->threads, code);
    }
    return SOLDER_OK;
}

static solder_status set_up(solder_sched *sched, const solder_sched_options *options,
                            solder_error *error)
{
    configure(sched, options);
    return allocate(sched, options) ? start_threads(sched, error) : solder_fail_memory(error);
}

solder_status solder_sched_create(const solder_sched_options *options, solder_sched **sched,
                                  solder_error *error)
{
    const solder_sched_options defaults = {.size = sizeof defaults};
    options = options ? options : &defaults;
    *sched = NULL;
    solder_sched_options widened;
    options = SOLDER_WIDEN(solder_sched_options, options, allocator, &widened);
    if (!options)
        return solder_fail(error, SOLDER_INVALID, "solder_sched_options.size is not set");
    solder_status status = check_options(options, error);
    if (status != SOLDER_OK)
        return status;

    Pool pool = solder_pool(options->allocator);
    solder_sched *created = solder_system_lines(&pool, 1, sizeof *created);
    if (!created)
        return solder_fail_memory(error);
    *created = (solder_sched){.pool = pool};
    status = set_up(created, options, error);
    if (status == SOLDER_OK)
        *sched = created;
    else
        solder_sched_destroy(created);
    return status;
}

void solder_sched_destroy(solder_sched *sched)
{
    if (!sched)
        return;
    solder_stream_drain(sched);
    atomic_store(&sched->closing, true);
    for (size_t i = 1; i < sched->started; i++) {
        solder_idle_wake(&sched->workers[i]);
        pthread_join(sched->workers[i].thread, NULL);
    }
    for (size_t i = 0; i < sched->started; i++) {
        pthread_cond_destroy(&sched->workers[i].woken);
        pthread_mutex_destroy(&sched->workers[i].mutex);
    }
    solder_pool_release(&sched->pool);
}

size_t solder_sched_threads(const solder_sched *sched)
{
    return sched->threads;
}

void solder_sched_cancel(solder_sched *sched)
{
    atomic_store(&sched->cancelled, true);
}

solder_status solder_sched_wait(solder_sched *sched, solder_error *error)
{
    solder_stream_drain(sched);
    sched->in_flight = false;
    const solder_status status = atomic_load(&sched->status);
    if (status == SOLDER_OK)
        return status;
    atomic_store(&sched->status, SOLDER_OK);
    if (error)
        *error = sched->failure;
    return status;
}
