/* A scheduler under test. Each runs tasks on exactly `threads` threads, its submitter among them.
 */
#ifndef TESTS_BENCH_SCHED_CONTENDER_H
#define TESTS_BENCH_SCHED_CONTENDER_H

#include "tests/bench/sched/dag.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    REPLAY,    /* runs what `create` wired, if the scheduler can keep a graph */
    STREAMING, /* wires every task anew in each run */
    MODE_COUNT
} Mode;

typedef struct {
    const char *name;
    void *(*create)(const Dag *dag, int threads);
    void (*run[MODE_COUNT])(void *state, size_t times); /* each run ends before the next starts */
    void (*destroy)(void *state);
} Contender;

extern const Contender solder_contender, tbb_contender, tbb_lightweight_contender,
    taskflow_contender, openmp_contender;

#ifdef __cplusplus
}
#endif

#endif
