/* Schedulers, and tasks that a test can hold in the middle of running. */
#ifndef TESTS_RUNTIME_SCHED_FIXTURE_H
#define TESTS_RUNTIME_SCHED_FIXTURE_H

#include "runtime/sched/sched.h"
#include "tests/support/test.h"

/* `options.size` is filled in. */
solder_sched *sched_with(solder_sched_options options);

typedef struct {
    const char *name;
    size_t blocks;
    int code;           /* what each block returns */
    atomic_bool held;   /* blocks do not end while this is set */
    int company;        /* nor until this many have started */
    atomic_int started; /* blocks */
    atomic_int ended;
} Probe;

/* `context` is a Probe. */
int run_probe(void *context, size_t block, size_t blocks, size_t worker);

/* Submits a probe after up to two tickets, either of which may be 0. */
solder_ticket submit(solder_sched *sched, Probe *probe, solder_ticket first, solder_ticket second);

/* Never returns if the condition never holds, and the test then times out. */
#define AWAIT(condition) \
    while (!(condition)) \
    nap()

void nap(void);

#endif
