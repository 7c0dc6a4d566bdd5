/* The products of one layer of a dense model, each as a chain of copies with weights of their own.
 */
#ifndef TESTS_BENCH_PRODUCTS_LAYER_H
#define TESTS_BENCH_PRODUCTS_LAYER_H

#include <ggml-backend.h>

typedef enum { PIECE_QKV, PIECE_OUT, PIECE_GATE_UP, PIECE_DOWN, PIECE_COUNT } Piece;
extern const char *const PIECE_NAMES[PIECE_COUNT];

typedef struct {
    int64_t width, kv_width, hidden;
} LayerShape;

/* From three words; or for NULL llama-8b's. */
LayerShape layer_shape(char *const *words);

typedef struct {
    struct ggml_context *context;
    ggml_backend_buffer_t buffer;
    struct ggml_cgraph *graph;
    struct ggml_tensor *first_result;
    struct ggml_tensor *shared_input; /* or NULL. It is computed, so no kernel may read it early. */
    int copies;
    size_t bytes; /* of one copy's weights */
} Chain;

/* With random values, and far more bytes than any cache. Each copy reads the result of the last. */
Chain build_chain(ggml_backend_t backend, LayerShape shape, Piece piece, enum ggml_type type);

/* The same for all that comes before the attention: PIECE_QKV, the ropes and the cache stores. */
Chain build_attention_chain(ggml_backend_t backend, LayerShape shape, enum ggml_type type);

void destroy_chain(Chain *chain);

void log_only_errors(void);

#endif
