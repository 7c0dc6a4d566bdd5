/* The DAGs that every scheduler is given. */
#ifndef TESTS_BENCH_SCHED_DAG_H
#define TESTS_BENCH_SCHED_DAG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Dag {
    char name[48];
    uint32_t count;
    uint32_t *starts; /* task i's producers are deps[starts[i]] up to deps[starts[i + 1]] */
    uint32_t *deps;
    void (*body)(const struct Dag *dag, uint32_t task); /* what every task calls */
} Dag;

Dag dag_chain(uint32_t count);

/* One task, then all but the last side by side, then that one. */
Dag dag_fan(uint32_t count);

/* Each task waits for three of the layer before. */
Dag dag_layered(uint32_t layers, uint32_t width);

/* The commands of a plan file. */
Dag dag_of_plan(const char *path);

void dag_free(Dag *dag);

/* Ends the program with a message unless `pointer` is there. */
void *need(void *pointer, const char *what);

#ifdef __cplusplus
}
#endif

#endif
