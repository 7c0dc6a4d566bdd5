/* Writes a GGUF file with random weights, which llama.cpp loads as any other:
 *
 *     random_model NAME TYPE FILE */
#include <gguf.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Shape Shape;

typedef struct {
    const Shape *shape;
    enum ggml_type type; /* of the matrices */
    struct gguf_context *file;
    struct ggml_context *tensors;
    uint64_t random;
    int layer; /* or -1 */
} Builder;

struct Shape {
    const char *name, *architecture;
    void (*add_layer)(Builder *builder);
    uint32_t layers, vocabulary, width, hidden;
    uint32_t heads, kv_heads, head_width;
    uint32_t experts;
    uint32_t inner, state, state_heads, groups; /* of the recurrent layers */
};

enum { CONV_WIDTH = 4, EXPERTS_USED = 2, FULL_ATTENTION_INTERVAL = 4 };

static uint32_t next_random(Builder *b)
{
    b->random = b->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(b->random >> 33);
}

/* Quantizing every weight of a large model takes minutes, so its blocks are drawn from a few. */
static void fill(Builder *b, struct ggml_tensor *tensor, float middle, float spread)
{
    enum { VALUES = 1 << 15 };
    static float values[VALUES];
    static char palette[sizeof values];
    for (size_t i = 0; i < VALUES; i++)
        values[i] = middle + spread * ((float)next_random(b) / 0x1p30F - 1);
    const size_t block_bytes = ggml_type_size(tensor->type);
    const size_t blocks =
        ggml_quantize_chunk(tensor->type, values, palette, 0, 1, VALUES, NULL) / block_bytes;
    for (size_t at = 0; at < ggml_nbytes(tensor); at += block_bytes)
        memcpy((char *)tensor->data + at, palette + next_random(b) % blocks * block_bytes,
               block_bytes);
}

static void add_tensor(Builder *b, const char *name, struct ggml_tensor *tensor, float middle,
                       float spread)
{
    if (b->layer < 0)
        ggml_set_name(tensor, name);
    else
        ggml_format_name(tensor, "blk.%d.%s", b->layer, name);
    fill(b, tensor, middle, spread);
    gguf_add_tensor(b->file, tensor);
}

static void add_floats(Builder *b, const char *name, int64_t ne0, int64_t ne1, float middle)
{
    add_tensor(b, name, ggml_new_tensor_2d(b->tensors, GGML_TYPE_F32, ne0, ne1), middle, 0.5F);
}

/* A product with one keeps the size of its input. */
static void add_matrices(Builder *b, const char *name, int64_t inputs, int64_t outputs,
                         int64_t count)
{
    const enum ggml_type type = inputs % ggml_blck_size(b->type) ? GGML_TYPE_Q8_0 : b->type;
    add_tensor(b, name, ggml_new_tensor_3d(b->tensors, type, inputs, outputs, count), 0,
               sqrtf(3.0F / (float)inputs));
}

static void add_matrix(Builder *b, const char *name, int64_t inputs, int64_t outputs)
{
    add_matrices(b, name, inputs, outputs, 1);
}

/* ---- Layers ---- */

/* With `gated`, the query's product also gives a gate for the result. */
static void add_attention(Builder *b, bool gated)
{
    const Shape *s = b->shape;
    const int64_t queries = (int64_t)s->heads * s->head_width;
    const int64_t keys = (int64_t)s->kv_heads * s->head_width;
    add_matrix(b, "attn_q.weight", s->width, gated ? 2 * queries : queries);
    add_matrix(b, "attn_k.weight", s->width, keys);
    add_matrix(b, "attn_v.weight", s->width, keys);
    add_matrix(b, "attn_output.weight", queries, s->width);
    add_floats(b, "attn_q_norm.weight", s->head_width, 1, 1);
    add_floats(b, "attn_k_norm.weight", s->head_width, 1, 1);
}

static void add_feed_forward(Builder *b, const char *norm)
{
    const Shape *s = b->shape;
    add_floats(b, norm, s->width, 1, 1);
    add_matrix(b, "ffn_gate.weight", s->width, s->hidden);
    add_matrix(b, "ffn_up.weight", s->width, s->hidden);
    add_matrix(b, "ffn_down.weight", s->hidden, s->width);
}

static void add_dense_layer(Builder *b)
{
    add_attention(b, false);
    add_feed_forward(b, "ffn_norm.weight");
}

static void add_expert_layer(Builder *b)
{
    const Shape *s = b->shape;
    add_attention(b, false);
    add_floats(b, "ffn_norm.weight", s->width, 1, 1);
    add_floats(b, "ffn_gate_inp.weight", s->width, s->experts, 0);
    add_matrices(b, "ffn_gate_exps.weight", s->width, s->hidden, s->experts);
    add_matrices(b, "ffn_up_exps.weight", s->width, s->hidden, s->experts);
    add_matrices(b, "ffn_down_exps.weight", s->hidden, s->width, s->experts);
}

static int64_t conv_channels(const Shape *s)
{
    return s->inner + (int64_t)2 * s->groups * s->state;
}

static void add_delta_net(Builder *b)
{
    const Shape *s = b->shape;
    add_matrix(b, "attn_qkv.weight", s->width, conv_channels(s));
    add_matrix(b, "attn_gate.weight", s->width, s->inner);
    add_matrix(b, "ssm_alpha.weight", s->width, s->state_heads);
    add_matrix(b, "ssm_beta.weight", s->width, s->state_heads);
    add_matrix(b, "ssm_out.weight", s->inner, s->width);
    add_floats(b, "ssm_conv1d.weight", CONV_WIDTH, conv_channels(s), 0);
    add_floats(b, "ssm_dt.bias", s->state_heads, 1, -1);
    add_floats(b, "ssm_a", s->state_heads, 1, -0.6F);
    add_floats(b, "ssm_norm.weight", s->state, 1, 1);
}

static void add_hybrid_layer(Builder *b)
{
    if ((b->layer + 1) % FULL_ATTENTION_INTERVAL)
        add_delta_net(b);
    else
        add_attention(b, true);
    add_feed_forward(b, "post_attention_norm.weight");
}

static void add_mamba_layer(Builder *b)
{
    const Shape *s = b->shape;
    add_matrix(b, "ssm_in.weight", s->width, s->inner + conv_channels(s) + s->state_heads);
    add_matrix(b, "ssm_out.weight", s->inner, s->width);
    add_floats(b, "ssm_conv1d.weight", CONV_WIDTH, conv_channels(s), 0);
    add_floats(b, "ssm_conv1d.bias", conv_channels(s), 1, 0);
    add_floats(b, "ssm_dt.bias", s->state_heads, 1, -1);
    add_floats(b, "ssm_a", 1, s->state_heads, -0.6F);
    add_floats(b, "ssm_d", 1, s->state_heads, 1);
    add_floats(b, "ssm_norm.weight", s->inner / s->groups, s->groups, 1);
}

static const Shape SHAPES[] = {
    {"dense", "qwen3", add_dense_layer, 2, 256, 256, 512, 4, 2, 64, 0, 0, 0, 0, 0},
    {"experts", "qwen3moe", add_expert_layer, 2, 256, 256, 256, 4, 2, 64, 8, 0, 0, 0, 0},
    {"delta-net", "qwen35", add_hybrid_layer, 4, 256, 256, 256, 2, 1, 128, 0, 256, 64, 4, 2},
    {"mamba2", "mamba2", add_mamba_layer, 2, 256, 256, 0, 8, 0, 0, 0, 512, 32, 8, 2},
    {"qwen3-0.6b", "qwen3", add_dense_layer, 28, 151936, 1024, 3072, 16, 8, 128, 0, 0, 0, 0, 0},
    {"qwen3.5-0.8b", "qwen35", add_hybrid_layer, 24, 248320, 1024, 3584, 8, 2, 256, 0, 2048, 128,
     16, 16},
    {"mamba2-130m", "mamba2", add_mamba_layer, 24, 50288, 768, 0, 24, 0, 0, 0, 1536, 128, 24, 1},
};

/* ---- The file ---- */

/* It lasts until the next call. */
static const char *key(const Builder *b, const char *name)
{
    static char text[128];
    snprintf(text, sizeof text, "%s.%s", b->shape->architecture, name);
    return text;
}

static void describe(const Builder *b)
{
    const Shape *s = b->shape;
    const struct {
        const char *name;
        uint32_t value;
    } sizes[] = {
        {"context_length", 4096},
        {"block_count", s->layers},
        {"vocab_size", s->vocabulary},
        {"embedding_length", s->width},
        {"feed_forward_length", s->hidden},
        {"attention.head_count", s->heads},
        {"attention.head_count_kv", s->kv_heads},
        {"attention.key_length", s->head_width},
        {"attention.value_length", s->head_width},
        {"expert_count", s->experts},
        {"expert_used_count", s->experts ? EXPERTS_USED : 0},
        {"expert_feed_forward_length", s->hidden},
        {"ssm.conv_kernel", CONV_WIDTH},
        {"ssm.inner_size", s->inner},
        {"ssm.state_size", s->state},
        {"ssm.time_step_rank", s->state_heads},
        {"ssm.group_count", s->groups},
    };
    gguf_set_val_str(b->file, "general.architecture", s->architecture);
    gguf_set_val_str(b->file, "tokenizer.ggml.model", "none");
    gguf_set_val_f32(b->file, key(b, "attention.layer_norm_rms_epsilon"), 1e-6F);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        gguf_set_val_u32(b->file, key(b, sizes[i].name), sizes[i].value);
    if (s->add_layer == add_hybrid_layer) {
        const int32_t sections[] = {11, 11, 10, 0};
        gguf_set_val_u32(b->file, key(b, "rope.dimension_count"), 64);
        gguf_set_arr_data(b->file, key(b, "rope.dimension_sections"), GGUF_TYPE_INT32, sections, 4);
    }
}

static bool write_model(const Shape *shape, enum ggml_type type, const char *path)
{
    const size_t address_space = (size_t)4 << 30;
    Builder b = {shape, type, gguf_init_empty(),
                 ggml_init((struct ggml_init_params){.mem_size = address_space}), .layer = -1};
    describe(&b);
    add_matrix(&b, "token_embd.weight", shape->width, shape->vocabulary);
    add_floats(&b, "output_norm.weight", shape->width, 1, 1);
    for (b.layer = 0; b.layer < (int)shape->layers; b.layer++) {
        add_floats(&b, "attn_norm.weight", shape->width, 1, 1);
        shape->add_layer(&b);
    }
    const bool written = gguf_write_to_file(b.file, path, false);
    gguf_free(b.file);
    ggml_free(b.tensors);
    return written;
}

int main(int argc, char **argv)
{
    static const enum ggml_type TYPES[] = {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_Q8_0,
                                           GGML_TYPE_Q4_0, GGML_TYPE_Q4_K};
    for (size_t s = 0; argc == 4 && s < sizeof SHAPES / sizeof *SHAPES; s++)
        for (size_t t = 0; t < sizeof TYPES / sizeof *TYPES; t++)
            if (strcmp(argv[1], SHAPES[s].name) == 0 &&
                strcmp(argv[2], ggml_type_name(TYPES[t])) == 0)
                return write_model(&SHAPES[s], TYPES[t], argv[3]) ? EXIT_SUCCESS : EXIT_FAILURE;
    fputs("usage: random_model NAME TYPE FILE, with a name and a type from its tables\n", stderr);
    return 2;
}
