/* Graphs that would show any cost that grows faster than their size. */
#ifndef TESTS_BENCH_SCALE_SHAPES_H
#define TESTS_BENCH_SCALE_SHAPES_H

#include <solder/graph.h>

typedef struct {
    const char *name;
    void (*build)(solder_graph *graph, solder_id tensors); /* about that many */
} Shape;

/* Ends with a NULL name. */
extern const Shape shapes[];

#endif
