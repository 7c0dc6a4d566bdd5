/* For programs that build graphs on the CPU and write their results to a file, as floats. */
#ifndef TESTS_GEN_TOOLS_PRELOAD_PROGRAMS_WORKBENCH_H
#define TESTS_GEN_TOOLS_PRELOAD_PROGRAMS_WORKBENCH_H

#include <ggml-alloc.h>
#include <ggml-cpu.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct ggml_tensor Tensor;

enum { WIDTH = 64, MOST_NODES = 512, LEAF_BYTES = 1 << 19 };

typedef struct {
    FILE *results;
    uint64_t random;
    ggml_backend_t cpu;
    ggml_backend_buffer_t leaves;
    struct ggml_tallocr leaf_allocator;
    struct ggml_context *context;
    struct ggml_cgraph *graph;
} Workbench;

static inline uint32_t draw(Workbench *w, uint32_t bound)
{
    w->random = w->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(w->random >> 33) % bound;
}

/* Drops all tensors, and starts an empty graph. */
static inline void start_over(Workbench *w)
{
    ggml_free(w->context);
    w->context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    w->graph = ggml_new_graph_custom(w->context, MOST_NODES, false);
    w->leaf_allocator = ggml_tallocr_new(w->leaves);
}

static inline Workbench open_workbench(const char *path)
{
    Workbench w = {.results = fopen(path, "wb"), .cpu = ggml_backend_cpu_init()};
    if (!w.results)
        exit(EXIT_FAILURE);
    ggml_backend_cpu_set_n_threads(w.cpu, 1);
    w.leaves = ggml_backend_alloc_buffer(w.cpu, LEAF_BYTES);
    start_over(&w);
    return w;
}

static inline int close_workbench(Workbench *w)
{
    ggml_free(w->context);
    ggml_backend_buffer_free(w->leaves);
    ggml_backend_free(w->cpu);
    return fclose(w->results) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* A matrix in memory of its own, with values between -1 and 1. */
static inline Tensor *new_leaf(Workbench *w, int64_t rows)
{
    Tensor *leaf = ggml_new_tensor_2d(w->context, GGML_TYPE_F32, WIDTH, rows);
    ggml_tallocr_alloc(&w->leaf_allocator, leaf);
    for (int64_t i = 0; i < ggml_nelements(leaf); i++)
        ((float *)leaf->data)[i] = (float)draw(w, 2001) / 1000 - 1;
    return leaf;
}

static inline Tensor *add_output(Workbench *w, Tensor *tensor)
{
    ggml_set_output(tensor);
    ggml_build_forward_expand(w->graph, tensor);
    return tensor;
}

static inline void expect_success(enum ggml_status status)
{
    if (status != GGML_STATUS_SUCCESS)
        exit(3);
}

static inline void write_result(Workbench *w, const Tensor *tensor)
{
    fwrite(tensor->data, 1, ggml_nbytes(tensor), w->results);
}

#endif
