/* A saved graph as ggml's tensors again, not yet allocated. */
#ifndef TESTS_RUNTIME_HOST_GGML_REBUILD_H
#define TESTS_RUNTIME_HOST_GGML_REBUILD_H

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <solder/graph.h>

/* NULL if it cannot be read. */
solder_graph *read_graph_file(const char *path, const solder_dialect *dialect);

enum { MOST_BUFFERS = 64 };

/* Weights and caches have addresses, and no memory behind them. */
typedef struct {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    ggml_backend_buffer_t buffers[MOST_BUFFERS];
    ggml_gallocr_t allocator; /* for the rest */
} Rebuilt;

Rebuilt rebuild_in_ggml(const solder_graph *source);

/* Builds it again in the same memory, as llama.cpp does. It must have no more tensors. */
void rebuild_in_place(Rebuilt *rebuilt, const solder_graph *source);
void rebuilt_free(Rebuilt *rebuilt);

#endif
