#include "tests/bench/sched/real_work.h"

#include "runtime/sched/system.h"
#include "tests/bench/sched/contender.h"

#include <math.h>
#include <solder/sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 25, ROUNDS = 5, SAMPLES = PAIRS * ROUNDS, CONSUMER_TIME = 100000, MOST_BLOCKS = 2 };

typedef struct {
    uint64_t duration;
    uint64_t starts[MOST_BLOCKS], ends[MOST_BLOCKS];
} Job;

static int work(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)blocks, (void)worker;
    Job *job = context;
    uint64_t now = job->starts[block] = solder_system_now();
    while (now < job->starts[block] + job->duration)
        now = solder_system_now();
    job->ends[block] = now;
    return 0;
}

/* A chain of producers and consumers. A latency runs from the end of a producer to the moment when
 * all of its consumer's blocks have started. */
static void sample(solder_early_dispatch mode, uint64_t producer_time, size_t blocks,
                   uint64_t latencies[PAIRS])
{
    const solder_sched_options options = {
        .size = sizeof options, .threads = 2, .early_dispatch = mode};
    solder_sched *sched;
    solder_sched_create(&options, &sched, NULL);
    need(sched, "a scheduler");

    Job jobs[2 * PAIRS];
    solder_ticket last = 0;
    solder_task task = {.size = sizeof task, .run = work, .after = &last, .after_count = 1};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        jobs[i] = (Job){.duration = i % 2 ? CONSUMER_TIME : producer_time};
        task.context = &jobs[i];
        task.blocks = i % 2 ? blocks : 1;
        solder_sched_submit(sched, &task, &last, NULL);
    }
    solder_sched_destroy(sched);

    for (size_t i = 0; i < PAIRS; i++) {
        const uint64_t *starts = jobs[2 * i + 1].starts;
        latencies[i] = (starts[0] > starts[1] ? starts[0] : starts[1]) - jobs[2 * i].ends[0];
    }
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void print_row(uint64_t producer_time, size_t blocks)
{
    const solder_early_dispatch modes[] = {SOLDER_EARLY_NEVER, SOLDER_EARLY_ALWAYS,
                                           SOLDER_EARLY_AUTO};
    enum { MODES = sizeof modes / sizeof *modes };
    uint64_t latencies[MODES][SAMPLES];
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t mode = 0; mode < MODES; mode++)
            sample(modes[mode], producer_time, blocks, &latencies[mode][round * PAIRS]);

    printf("%8llu us %15zu", (unsigned long long)producer_time / 1000, blocks);
    for (size_t mode = 0; mode < MODES; mode++) {
        qsort(latencies[mode], SAMPLES, sizeof(uint64_t), ascending);
        printf(" %9llu", (unsigned long long)latencies[mode][SAMPLES / 2]);
    }
    putchar('\n');
}

void print_latencies(void)
{
    puts("Early dispatch: median ns from a producer's end to its consumer's start, 2 threads");
    printf("%11s %15s %9s %9s %9s\n", "producer", "consumer blocks", "never", "always", "default");
    for (size_t blocks = 1; blocks <= MOST_BLOCKS; blocks++)
        for (uint64_t time = 10000; time <= 1000000; time *= 10)
            print_row(time, blocks);
}

static void compute(const Dag *dag, uint32_t task)
{
    (void)dag;
    uint32_t value = task;
    for (int i = 0; i < 5000; i++)
        value = (value ^ value >> 15) * 1664525U + 1;
    volatile uint32_t result = value;
    (void)result;
}

void print_crowding(void)
{
    Dag dag = dag_layered(128, 8);
    dag.body = compute;
    printf("\nThreads on %zu cores: best ms for a layered DAG of real work\n",
           solder_system_cores());
    for (int threads = 1; threads <= 64; threads *= 2) {
        void *state = solder_contender.create(&dag, threads);
        double best = INFINITY;
        for (int round = 0; round < 2 * ROUNDS; round++) {
            const uint64_t start = solder_system_now();
            solder_contender.run[REPLAY](state, 1);
            best = fmin(best, (double)(solder_system_now() - start) * 1e-6);
        }
        solder_contender.destroy(state);
        printf("%11d %9.2f\n", threads, best);
    }
    dag_free(&dag);
}
