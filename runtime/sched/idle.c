#include "runtime/sched/idle.h"

/* All in nanoseconds. */
enum {
    SPIN_TIME = 50000,    /* about what it costs to sleep and be woken */
    GATE_TIME = 2000000,  /* after a producer this long, a wake-up no longer shows */
    WORTH_STEALING = 400, /* a shorter block costs more in cache misses than moving it saves */
    SHORTEST_PAUSE = 250,
    LONGEST_PAUSE = 32000
};

enum { TURNS_PER_REST = 8 };

static bool is_set(const atomic_bool *flag)
{
    return atomic_load(flag);
}

/* Rests between two looks at the clock, which would otherwise take half the core from a busy
 * hyperthread. Work that lands in the worker's own queue ends the rest.
 * After a long wait it also yields, in case other processes have put the producer on this core. */
static void rest(Worker *worker, uint64_t waited)
{
    const bool crowded = worker->sched->threads > worker->sched->cores || waited > SPIN_TIME;
    for (int turn = 0; turn < TURNS_PER_REST && !queue_peek(&worker->queue); turn++)
        solder_system_relax(crowded && turn == 0);
}

/* Returns whether it was the caller who ended the worker's sleep. */
static bool rouse(Worker *worker)
{
    WorkerState asleep = WORKER_ASLEEP;
    if (atomic_load(&worker->state) != asleep ||
        !atomic_compare_exchange_strong(&worker->state, &asleep, WORKER_SEARCHING))
        return false;
    atomic_fetch_add(&worker->sched->searching, 1);
    atomic_fetch_sub(&worker->sched->sleeping, 1);
    return true;
}

void solder_idle_wake(Worker *worker)
{
    if (!rouse(worker))
        return;
    /* Once the mutex has been free, the sleeper has either seen its new state or begun to wait. */
    pthread_mutex_lock(&worker->mutex);
    pthread_mutex_unlock(&worker->mutex);
    pthread_cond_signal(&worker->woken);
}

void solder_idle_recruit(solder_sched *sched, size_t blocks)
{
    const int wanted = (int)(blocks < sched->cores ? blocks : sched->cores);
    for (size_t i = 0; i < sched->threads; i++) {
        if (atomic_load(&sched->sleeping) == 0 || atomic_load(&sched->searching) >= wanted)
            return;
        solder_idle_wake(&sched->workers[i]);
    }
}

static bool any_task_is_ready(solder_sched *sched)
{
    for (size_t i = 0; i < sched->threads; i++)
        if (!queue_is_empty(&sched->workers[i].queue))
            return true;
    return false;
}

/* `gate` is what the worker has waited for long enough, or NULL. */
static void doze(Worker *worker, const atomic_bool *stop, const Task *gate)
{
    solder_sched *sched = worker->sched;
    atomic_fetch_add(&sched->sleeping, 1);
    atomic_store(&worker->state, WORKER_ASLEEP);
    atomic_fetch_sub(&sched->searching, 1);
    if (is_set(stop) || atomic_load(&worker->gate) != gate || any_task_is_ready(sched)) {
        rouse(worker);
        return;
    }
    pthread_mutex_lock(&worker->mutex);
    while (atomic_load(&worker->state) == WORKER_ASLEEP)
        pthread_cond_wait(&worker->woken, &worker->mutex);
    pthread_mutex_unlock(&worker->mutex);
}

/* Starts with its own queue, where an opened gate puts its task. */
static Block take_from_anyone(Worker *worker)
{
    solder_sched *sched = worker->sched;
    Block block = {0};
    for (size_t i = 0; i < sched->threads && !block.task; i++)
        block = queue_take(&sched->workers[(worker->index + i) % sched->threads].queue);
    return block;
}

/* Returns no block if `stop` is set, or after sleeping. */
static Block spin_then_doze(Worker *worker, const atomic_bool *stop)
{
    const uint64_t start = solder_system_now();
    uint64_t bedtime = start + SPIN_TIME;
    while (!is_set(stop)) {
        const Block block = take_from_anyone(worker);
        if (block.task)
            return block;
        const uint64_t now = solder_system_now();
        const Task *gate = atomic_load(&worker->gate);
        if (gate && now < start + GATE_TIME)
            bedtime = now + SPIN_TIME;
        if (now >= bedtime) {
            doze(worker, stop, gate);
            break;
        }
        rest(worker, now - start);
    }
    return (Block){0};
}

/* Stealing tiny blocks only slows the worker that had them, so the pause before the next steal
 * doubles each time. One block of real work ends the pause. */
static void back_off_after_small_steal(Worker *worker, const atomic_bool *stop)
{
    LastSteal *last_steal = &worker->last_steal;
    const uint64_t now = solder_system_now();
    if (now - last_steal->start > last_steal->blocks * WORTH_STEALING)
        last_steal->pause = 0;
    else if (last_steal->pause < LONGEST_PAUSE)
        last_steal->pause = last_steal->pause ? 2 * last_steal->pause : SHORTEST_PAUSE;

    /* A nap cannot be cut short, so it is only for those whom nobody is about to need. */
    if (last_steal->pause >= LONGEST_PAUSE && worker->index > 0 && !atomic_load(&worker->gate))
        solder_system_nap(last_steal->pause);
    while (last_steal->pause > 0 && !is_set(stop) && !queue_peek(&worker->queue) &&
           solder_system_now() < now + last_steal->pause)
        rest(worker, 0);
}

Block solder_idle_search(Worker *worker, const atomic_bool *stop)
{
    solder_sched *sched = worker->sched;
    atomic_fetch_add(&sched->searching, 1);
    atomic_store(&worker->state, WORKER_SEARCHING);

    back_off_after_small_steal(worker, stop);
    Block block = {0};
    while (!block.task && !is_set(stop))
        block = spin_then_doze(worker, stop);

    atomic_store(&worker->state, WORKER_BUSY);
    atomic_fetch_sub(&sched->searching, 1);
    if (atomic_load(&sched->sleeping) > 0 && any_task_is_ready(sched))
        solder_idle_recruit(sched, 1);
    worker->last_steal.start = solder_system_now();
    worker->last_steal.blocks = 0;
    return block;
}
