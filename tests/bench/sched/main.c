/* The cost of an empty task in each scheduler. Takes plan files, whose DAGs join the usual three.
 */
#include "runtime/sched/system.h"
#include "tests/bench/sched/contender.h"
#include "tests/bench/sched/real_work.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 11, TASKS_PER_TIMING = 12000, TASKS = 2048, LAYER_WIDTH = 16 };

static const Contender *const contenders[] = {&solder_contender, &tbb_contender,
                                              &tbb_lightweight_contender, &taskflow_contender,
                                              &openmp_contender};
enum { CONTENDERS = sizeof contenders / sizeof *contenders };

static atomic_int *runs; /* of each task, while a contender is being checked */

static void do_nothing(const Dag *dag, uint32_t task)
{
    (void)dag, (void)task;
}

static void count_if_in_order(const Dag *dag, uint32_t task)
{
    for (uint32_t k = dag->starts[task]; k < dag->starts[task + 1]; k++)
        if (runs[dag->deps[k]] != 1)
            return;
    runs[task]++;
}

/* Also warms the contender up. */
static void check(const Contender *contender, void *state, Mode mode, Dag *dag)
{
    runs = need(calloc(dag->count, sizeof *runs), "memory");
    dag->body = count_if_in_order;
    contender->run[mode](state, 1);
    for (uint32_t task = 0; task < dag->count; task++)
        need(runs[task] == 1 ? runs : NULL, "each task to run once and in order");
    dag->body = do_nothing;
    free(runs);
}

static double time_per_task(const Contender *contender, void *state, Mode mode, const Dag *dag)
{
    /* Lets the last contender's workers stop spinning. */
    solder_system_nap(5000000);
    contender->run[mode](state, 1);

    const size_t times = TASKS_PER_TIMING / dag->count + 1;
    const uint64_t start = solder_system_now();
    contender->run[mode](state, times);
    return (double)(solder_system_now() - start) / (double)(times * dag->count);
}

static void time_all(Dag *dag, Mode mode, int threads, double best[CONTENDERS])
{
    void *states[CONTENDERS];
    for (size_t i = 0; i < CONTENDERS; i++) {
        states[i] = contenders[i]->create(dag, threads);
        check(contenders[i], states[i], mode, dag);
        best[i] = INFINITY;
    }
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < CONTENDERS; i++)
            best[i] = fmin(best[i], time_per_task(contenders[i], states[i], mode, dag));
    for (size_t i = 0; i < CONTENDERS; i++)
        contenders[i]->destroy(states[i]);
}

/* Returns the best peer's time over Solder's. */
static double print_row(Dag *dag, Mode mode, int threads)
{
    double best[CONTENDERS], best_peer = INFINITY;
    time_all(dag, mode, threads, best);
    printf("%-21s %5u %-9s %7d", dag->name, dag->count, mode == REPLAY ? "replay" : "streaming",
           threads);
    for (size_t i = 0; i < CONTENDERS; i++) {
        printf(" %9.1f", best[i]);
        best_peer = i > 0 ? fmin(best_peer, best[i]) : best_peer;
    }
    printf(" %6.2f\n", best_peer / best[0]);
    fflush(stdout);
    return best_peer / best[0];
}

static double print_rows(Dag dag)
{
    double worst = INFINITY;
    for (Mode mode = REPLAY; mode < MODE_COUNT; mode++)
        for (int threads = 1; threads <= 2; threads++)
            worst = fmin(worst, print_row(&dag, mode, threads));
    dag_free(&dag);
    return worst;
}

int main(int count, char **arguments)
{
    print_latencies();
    print_crowding();
    printf("\nNanoseconds per empty task, best of %d interleaved rounds\n", ROUNDS);
    printf("%-21s %5s %-9s %7s", "DAG", "tasks", "mode", "threads");
    for (size_t i = 0; i < CONTENDERS; i++)
        printf(" %9s", contenders[i]->name);
    printf(" %6s\n", "ratio");

    double worst = print_rows(dag_chain(TASKS));
    worst = fmin(worst, print_rows(dag_fan(TASKS)));
    worst = fmin(worst, print_rows(dag_layered(TASKS / LAYER_WIDTH, LAYER_WIDTH)));
    for (int i = 1; i < count; i++)
        worst = fmin(worst, print_rows(dag_of_plan(arguments[i])));
    printf("sched: ratio %.2f\n", worst);
    return EXIT_SUCCESS;
}
