#include "tests/bench/products/layer.h"

#include "tests/bench/gpu/common.h"

#include <ggml-alloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHAIN_BYTES = 1 << 30,
    MOST_COPIES = 128,
    MOST_TENSORS = 32 * MOST_COPIES,
    HEAD_WIDTH = 128,
    CACHE_ROWS = 256,
    RANDOM_ROWS = 16
};

const char *const PIECE_NAMES[PIECE_COUNT] = {"norm, q, k, v", "out, residual", "norm, gate, up",
                                              "down, residual"};

typedef struct ggml_tensor Tensor;

LayerShape layer_shape(char *const *words)
{
    return words ? (LayerShape){strtol(words[0], NULL, 10), strtol(words[1], NULL, 10),
                                strtol(words[2], NULL, 10)}
                 : (LayerShape){4096, 1024, 14336};
}

static Tensor *product(Chain *chain, enum ggml_type type, Tensor *x, int64_t rows)
{
    Tensor *weights = ggml_new_tensor_2d(chain->context, type, x->ne[0], rows);
    chain->bytes += chain->copies == 0 ? ggml_nbytes(weights) : 0;
    return ggml_mul_mat(chain->context, weights, x);
}

static Tensor *input(const Chain *chain, int64_t width)
{
    Tensor *x = ggml_new_tensor_1d(chain->context, GGML_TYPE_F32, width);
    ggml_set_input(x);
    return x;
}

static Tensor *output(const Chain *chain, Tensor *result)
{
    ggml_set_output(result);
    ggml_build_forward_expand(chain->graph, result);
    return result;
}

static Tensor *normed(const Chain *chain, Tensor *x)
{
    struct ggml_context *c = chain->context;
    return ggml_mul(c, ggml_rms_norm(c, x, 1e-5F), ggml_new_tensor_1d(c, GGML_TYPE_F32, x->ne[0]));
}

static bool wants_more(const Chain *chain)
{
    return chain->copies < MOST_COPIES && chain->bytes * (size_t)chain->copies < CHAIN_BYTES;
}

static Tensor *add_copy(Chain *chain, LayerShape shape, Piece piece, enum ggml_type type, Tensor *x)
{
    struct ggml_context *c = chain->context;
    if (piece == PIECE_OUT || piece == PIECE_DOWN) {
        /* Products of one and the same tensor would be fused as siblings. */
        Tensor *own = ggml_view_1d(c, chain->shared_input, chain->shared_input->ne[0], 0);
        return output(chain, ggml_add(c, product(chain, type, own, shape.width), x));
    }
    Tensor *h = normed(chain, x);
    if (piece == PIECE_GATE_UP) {
        Tensor *gate = product(chain, type, h, shape.hidden);
        return ggml_view_1d(
            c, output(chain, ggml_swiglu_split(c, gate, product(chain, type, h, shape.hidden))),
            shape.width, 0);
    }
    Tensor *q = output(chain, product(chain, type, h, shape.width));
    output(chain, product(chain, type, h, shape.kv_width));
    output(chain, product(chain, type, h, shape.kv_width));
    return q;
}

/* A few random rows, over and over. */
static void fill(Tensor *leaf, char *room)
{
    static uint32_t seed;
    const int64_t columns = leaf->ne[0],
                  rows = leaf->ne[1] < RANDOM_ROWS ? leaf->ne[1] : RANDOM_ROWS;
    const float size = leaf->ne[1] > 1 ? 2 / sqrtf((float)columns) : 1;
    float *values = calloc((size_t)(rows * columns), sizeof *values);
    need(values, "out of memory");
    for (int64_t i = 0; i < rows * columns; i++)
        values[i] = (float)(int32_t)(seed = seed * 1664525 + 1013904223) * 0x1p-31F * size;
    ggml_quantize_chunk(leaf->type, values, room, 0, rows, columns, NULL);
    for (int64_t row = rows; row < leaf->ne[1]; row++)
        memcpy(room + (size_t)row * leaf->nb[1], room + (size_t)(row % rows) * leaf->nb[1],
               leaf->nb[1]);
    ggml_backend_tensor_set(leaf, room, 0, ggml_nbytes(leaf));
    free(values);
}

static Chain start_chain(void)
{
    const size_t bytes = MOST_TENSORS * ggml_tensor_overhead() + ggml_graph_overhead();
    Chain chain = {.context = ggml_init((struct ggml_init_params){bytes, NULL, true})};
    chain.graph = ggml_new_graph(chain.context);
    return chain;
}

/* It leaves the leaves that hold integers to the caller. */
static void fill_chain(Chain *chain, ggml_backend_t backend)
{
    chain->buffer = ggml_backend_alloc_ctx_tensors(chain->context, backend);
    char *room = malloc(ggml_get_max_tensor_size(chain->context));
    need(chain->buffer && room, "out of memory");
    for (Tensor *t = ggml_get_first_tensor(chain->context); t;
         t = ggml_get_next_tensor(chain->context, t))
        if (t->op == GGML_OP_NONE && t->type != GGML_TYPE_I32 && t->type != GGML_TYPE_I64)
            fill(t, room);
    free(room);
}

Chain build_chain(ggml_backend_t backend, LayerShape shape, Piece piece, enum ggml_type type)
{
    Chain chain = start_chain();
    if (piece == PIECE_OUT || piece == PIECE_DOWN) {
        Tensor *small = ggml_new_tensor_2d(chain.context, GGML_TYPE_Q8_0, 32,
                                           piece == PIECE_OUT ? shape.width : shape.hidden);
        chain.shared_input = output(&chain, ggml_mul_mat(chain.context, small, input(&chain, 32)));
    }
    for (Tensor *x = input(&chain, shape.width); wants_more(&chain); chain.copies++) {
        x = add_copy(&chain, shape, piece, type, x);
        chain.first_result = chain.first_result ? chain.first_result : x;
    }
    fill_chain(&chain, backend);
    return chain;
}

static Tensor *as_heads(const Chain *chain, Tensor *x)
{
    return ggml_reshape_2d(chain->context, x, HEAD_WIDTH, ggml_nelements(x) / HEAD_WIDTH);
}

static Tensor *turned(const Chain *chain, Tensor *x, Tensor *position)
{
    return ggml_rope_ext(chain->context, as_heads(chain, x), position, NULL, HEAD_WIDTH, 0, 8192,
                         5e5F, 1, 0, 1, 32, 1);
}

static void store(const Chain *chain, Tensor *heads, Tensor *row)
{
    struct ggml_context *c = chain->context;
    const int64_t width = ggml_nelements(heads);
    Tensor *cache = ggml_new_tensor_2d(c, GGML_TYPE_F16, width, CACHE_ROWS);
    ggml_build_forward_expand(
        chain->graph,
        ggml_set_rows(c, cache, ggml_view_2d(c, heads, width, 1, heads->nb[2], 0), row));
}

/* The products come first, and each store right after its rope, as a backend would reorder them. */
Chain build_attention_chain(ggml_backend_t backend, LayerShape shape, enum ggml_type type)
{
    Chain chain = start_chain();
    struct ggml_context *c = chain.context;
    Tensor *position = ggml_new_tensor_1d(c, GGML_TYPE_I32, 1),
           *row = ggml_new_tensor_1d(c, GGML_TYPE_I64, 1);
    for (Tensor *x = input(&chain, shape.width); wants_more(&chain); chain.copies++) {
        Tensor *h = normed(&chain, x), *qkv[3];
        for (int i = 0; i < 3; i++) {
            qkv[i] = product(&chain, type, h, i == 0 ? shape.width : shape.kv_width);
            ggml_build_forward_expand(chain.graph, qkv[i]);
        }
        Tensor *q = output(&chain, turned(&chain, qkv[0], position));
        store(&chain, turned(&chain, qkv[1], position), row);
        store(&chain, as_heads(&chain, qkv[2]), row);
        chain.first_result = chain.first_result ? chain.first_result : q;
        x = ggml_reshape_1d(c, q, shape.width);
    }
    fill_chain(&chain, backend);
    ggml_backend_tensor_set(position, &(int32_t){CACHE_ROWS / 2}, 0, sizeof(int32_t));
    ggml_backend_tensor_set(row, &(int64_t){CACHE_ROWS / 2}, 0, sizeof(int64_t));
    return chain;
}

void destroy_chain(Chain *chain)
{
    ggml_backend_buffer_free(chain->buffer);
    ggml_free(chain->context);
}

static void log_error(enum ggml_log_level level, const char *text, void *context)
{
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, context);
}

void log_only_errors(void)
{
    ggml_log_set(log_error, stderr);
}
