/* Small graphs in the toy dialect. Each call adds one tensor and returns its id; a tensor that the
 * graph refuses fails the test. */
#ifndef TESTS_SUPPORT_TOY_GRAPH_H
#define TESTS_SUPPORT_TOY_GRAPH_H

#include "tests/support/toy_dialect.h"

/* Expands to two arguments: an array of ids, and their number. */
#define TOY_IDS(...) \
    (const solder_id[]){__VA_ARGS__}, sizeof(const solder_id[]){__VA_ARGS__} / sizeof(solder_id)

solder_graph *toy_graph(void);

/* Any tensor at all. `info.size` is filled in. */
solder_id toy_tensor(solder_graph *graph, solder_tensor_info info);

/* Contiguous f32 leaves. A state serves as a weight until something writes it. */
solder_id toy_input(solder_graph *graph, int64_t columns, int64_t rows);
solder_id toy_state(solder_graph *graph, int64_t columns, int64_t rows);

/* A node with a storage of its own, in the shape of its first operand. */
#define toy_node(graph, op, ...) toy_node_of(graph, op, TOY_IDS(__VA_ARGS__))
solder_id toy_node_of(solder_graph *graph, solder_op op, const solder_id *src, size_t count);

/* A node whose result is the window of `target`. */
#define toy_node_into(graph, target, op, ...) \
    toy_node_into_of(graph, target, op, TOY_IDS(__VA_ARGS__))
solder_id toy_node_into_of(solder_graph *graph, solder_id target, solder_op op,
                           const solder_id *src, size_t count);

solder_id toy_cpy(solder_graph *graph, solder_id x, solder_id destination);
solder_id toy_set_rows(solder_graph *graph, solder_id x, solder_id rows, solder_id destination);

/* A view of `count` rows, or columns, of a matrix. */
solder_id toy_rows(solder_graph *graph, solder_id matrix, int64_t first, int64_t count);
solder_id toy_columns(solder_graph *graph, solder_id matrix, int64_t first, int64_t count);

/* These two change a tensor that is already there, and return it. Addresses are in buffer 0. */
solder_id toy_output(solder_graph *graph, solder_id tensor);
solder_id toy_place(solder_graph *graph, solder_id tensor, int64_t address);

#endif
