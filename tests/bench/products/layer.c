#include "tests/bench/products/layer.h"

#include "tests/bench/cuda/gpu.h"

#include <ggml-alloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHAIN_BYTES = 1 << 30,
    MOST_COPIES = 128,
    MOST_TENSORS = 16 * MOST_COPIES,
    RANDOM_ROWS = 16
};

const char *const PIECE_NAMES[PIECE_COUNT] = {"norm, q, k, v", "out, residual", "norm, gate, up",
                                              "down, residual"};

typedef struct ggml_tensor Tensor;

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

static Tensor *add_copy(Chain *chain, LayerShape shape, Piece piece, enum ggml_type type, Tensor *x)
{
    struct ggml_context *c = chain->context;
    if (piece == PIECE_OUT || piece == PIECE_DOWN) {
        /* Products of one and the same tensor would be fused as siblings. */
        Tensor *own = ggml_view_1d(c, chain->shared_input, chain->shared_input->ne[0], 0);
        return output(chain, ggml_add(c, product(chain, type, own, shape.width), x));
    }
    Tensor *h =
        ggml_mul(c, ggml_rms_norm(c, x, 1e-5F), ggml_new_tensor_1d(c, GGML_TYPE_F32, shape.width));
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

Chain build_chain(ggml_backend_t backend, LayerShape shape, Piece piece, enum ggml_type type)
{
    const size_t bytes = MOST_TENSORS * ggml_tensor_overhead() + ggml_graph_overhead();
    Chain chain = {.context = ggml_init((struct ggml_init_params){bytes, NULL, true})};
    chain.graph = ggml_new_graph(chain.context);
    if (piece == PIECE_OUT || piece == PIECE_DOWN) {
        Tensor *small = ggml_new_tensor_2d(chain.context, GGML_TYPE_Q8_0, 32,
                                           piece == PIECE_OUT ? shape.width : shape.hidden);
        chain.shared_input = output(&chain, ggml_mul_mat(chain.context, small, input(&chain, 32)));
    }
    for (Tensor *x = input(&chain, shape.width);
         chain.copies < MOST_COPIES && chain.bytes * (size_t)chain.copies < CHAIN_BYTES;
         chain.copies++) {
        x = add_copy(&chain, shape, piece, type, x);
        chain.first_result = chain.first_result ? chain.first_result : x;
    }
    chain.buffer = ggml_backend_alloc_ctx_tensors(chain.context, backend);
    char *room = malloc(chain.bytes);
    need(chain.buffer && room, "out of memory");
    for (Tensor *t = ggml_get_first_tensor(chain.context); t;
         t = ggml_get_next_tensor(chain.context, t))
        if (t->op == GGML_OP_NONE)
            fill(t, room);
    free(room);
    return chain;
}

void destroy_chain(Chain *chain)
{
    ggml_backend_buffer_free(chain->buffer);
    ggml_free(chain->context);
}
