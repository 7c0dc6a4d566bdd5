/* Solder alone, with tasks that take time. */
#ifndef TESTS_BENCH_SCHED_REAL_WORK_H
#define TESTS_BENCH_SCHED_REAL_WORK_H

/* What early dispatch does to the wait between a producer and its consumer. */
void print_latencies(void);

/* What more threads than cores cost. */
void print_crowding(void);

#endif
