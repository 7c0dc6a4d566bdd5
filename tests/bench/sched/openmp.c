/* OpenMP tasks with depend clauses. They cannot keep a graph, so replay is streaming too. */
#include "tests/bench/sched/contender.h"

#include <stdlib.h>

typedef struct {
    const Dag *dag;
    int threads;
    char results[]; /* an address for each task */
} State;

static void *create(const Dag *dag, int threads)
{
    State *s = need(calloc(1, sizeof *s + dag->count), "memory");
    s->dag = dag;
    s->threads = threads;
    return s;
}

static void submit(State *s, uint32_t task)
{
    const Dag *dag = s->dag;
    /* clang-format off */
#pragma omp task depend(out: s->results[task]) \
    depend(iterator(uint32_t k = dag->starts[task]:dag->starts[task + 1]), in: s->results[dag->deps[k]])
    /* clang-format on */
    dag->body(dag, task);
}

static void stream(void *state, size_t times)
{
    State *s = state;
#pragma omp parallel num_threads(s->threads)
#pragma omp single
    for (size_t run = 0; run < times; run++) {
        for (uint32_t task = 0; task < s->dag->count; task++)
            submit(s, task);
#pragma omp taskwait
    }
}

const Contender openmp_contender = {"OpenMP", create, {stream, stream}, free};
