#include "tests/bench/kernels/cases.h"

typedef struct ggml_tensor Tensor;

enum { WIDTH = 4096, HEAD = 128, EXPERTS = 8 };
#define EPS 1e-6F

static Tensor *leaf(const Sketch *s, int64_t a, int64_t b, int64_t c)
{
    return ggml_new_tensor_3d(s->leaves, GGML_TYPE_F32, a, b, c);
}

static Tensor *rows(const Sketch *s)
{
    return leaf(s, WIDTH, s->rows, 1);
}

static Tensor *heads(const Sketch *s)
{
    return leaf(s, HEAD, WIDTH / HEAD, s->rows);
}

static Tensor *normed(const Sketch *s, Tensor *x)
{
    return ggml_mul(s->nodes, ggml_rms_norm(s->nodes, x, EPS), leaf(s, x->ne[0], 1, 1));
}

static Tensor *kept(Tensor *x)
{
    ggml_set_output(x);
    return x;
}

static Tensor *rms_scale(const Sketch *s)
{
    return normed(s, rows(s));
}

static Tensor *head_norm(const Sketch *s)
{
    return normed(s, heads(s));
}

static Tensor *head_rope(const Sketch *s)
{
    Tensor *positions = ggml_new_tensor_1d(s->leaves, GGML_TYPE_I32, s->rows);
    return ggml_rope(s->nodes, normed(s, heads(s)), positions, HEAD, GGML_ROPE_TYPE_NEOX);
}

static Tensor *layer_norm(const Sketch *s)
{
    Tensor *scaled = ggml_mul(s->nodes, ggml_norm(s->nodes, rows(s), EPS), leaf(s, WIDTH, 1, 1));
    return ggml_add(s->nodes, scaled, leaf(s, WIDTH, 1, 1));
}

static Tensor *residual_norm(const Sketch *s)
{
    return normed(s, kept(ggml_add(s->nodes, rows(s), rows(s))));
}

static Tensor *sandwich_norm(const Sketch *s)
{
    return normed(s, kept(ggml_add(s->nodes, normed(s, rows(s)), rows(s))));
}

static Tensor *gated_norm(const Sketch *s)
{
    return ggml_mul(s->nodes, normed(s, heads(s)), ggml_silu(s->nodes, heads(s)));
}

static Tensor *silu_gate(const Sketch *s)
{
    return ggml_mul(s->nodes, ggml_silu(s->nodes, rows(s)), rows(s));
}

static Tensor *squared_relu(const Sketch *s)
{
    return ggml_sqr(s->nodes, ggml_relu(s->nodes, rows(s)));
}

static Tensor *soft_cap(const Sketch *s)
{
    return ggml_scale(s->nodes, ggml_tanh(s->nodes, ggml_scale(s->nodes, rows(s), 1 / 30.0F)), 30);
}

static Tensor *snake(const Sketch *s)
{
    Tensor *x = rows(s);
    Tensor *wave = ggml_sin(s->nodes, ggml_mul(s->nodes, x, leaf(s, 1, s->rows, 1)));
    return ggml_add(s->nodes, x,
                    ggml_mul(s->nodes, ggml_sqr(s->nodes, wave), leaf(s, 1, s->rows, 1)));
}

static Tensor *add_chain(const Sketch *s)
{
    Tensor *sum = rows(s);
    for (int i = 0; i < 3; i++)
        sum = ggml_add(s->nodes, sum, rows(s));
    return sum;
}

static Tensor *experts(const Sketch *s)
{
    const int64_t width = WIDTH / 2, tokens = (s->rows + 3) / 4;
    Tensor *all = ggml_mul(s->nodes, leaf(s, width, EXPERTS, tokens), leaf(s, 1, EXPERTS, tokens));
    Tensor *sum = NULL;
    for (size_t i = 0; i < EXPERTS; i++) {
        Tensor *one = ggml_view_2d(s->nodes, all, width, tokens, all->nb[2], i * all->nb[1]);
        sum = sum ? ggml_add(s->nodes, sum, one) : one;
    }
    return normed(s, kept(ggml_add(s->nodes, sum, leaf(s, width, tokens, 1))));
}

/* ---- Short rows, on which the work for each row outweighs that for each element ---- */

static Tensor *short_rows(const Sketch *s)
{
    return leaf(s, s->width, WIDTH * s->rows / s->width, 1);
}

static Tensor *short_norm(const Sketch *s)
{
    return normed(s, short_rows(s));
}

static Tensor *short_sums(const Sketch *s)
{
    return ggml_add(s->nodes, ggml_add(s->nodes, short_rows(s), leaf(s, s->width, 1, 1)),
                    short_rows(s));
}

/* A scale and a bias for each channel of a small image. */
static Tensor *channels(const Sketch *s)
{
    const int64_t count = WIDTH * s->rows / (s->width * s->width);
    Tensor *scaled = ggml_mul(s->nodes, leaf(s, s->width, s->width, count), leaf(s, 1, 1, count));
    return ggml_add(s->nodes, scaled, leaf(s, 1, 1, count));
}

/* A short row, repeated along each long one. */
static Tensor *tiled_scale(const Sketch *s)
{
    return ggml_add(s->nodes, ggml_mul(s->nodes, rows(s), leaf(s, s->width, 1, 1)),
                    leaf(s, WIDTH, 1, 1));
}

const Case cases[] = {
    {"rms_scale", rms_scale, 0},
    {"head_norm", head_norm, 0},
    {"head_rope", head_rope, 0},
    {"layer_norm", layer_norm, 0},
    {"residual_norm", residual_norm, 0},
    {"sandwich_norm", sandwich_norm, 0},
    {"gated_norm", gated_norm, 0},
    {"silu_gate", silu_gate, 0},
    {"squared_relu", squared_relu, 0},
    {"soft_cap", soft_cap, 0},
    {"snake", snake, 0},
    {"add_chain", add_chain, 0},
    {"experts", experts, 0},
    {"norm_3", short_norm, 3},
    {"norm_8", short_norm, 8},
    {"norm_20", short_norm, 20},
    {"norm_40", short_norm, 40},
    {"norm_64", short_norm, 64},
    {"norm_72", short_norm, 72},
    {"sums_3", short_sums, 3},
    {"sums_20", short_sums, 20},
    {"channels_4x4", channels, 4},
    {"tiled_scale_2", tiled_scale, 2},
    {NULL, NULL, 0},
};
