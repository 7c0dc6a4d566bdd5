/* Writes a GGUF file with random weights, which llama.cpp loads as any other:
 *
 *     random_model NAME TYPE FILE
 *
 * TYPE is one of ggml's, or Q4_K_M for llama.cpp's mix of q4_K and q6_K, or mxfp4 for that in the
 * experts and q8_0 elsewhere. With lora, the file is an adapter for that model. */
#include <gguf.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Shape Shape;

typedef struct {
    const Shape *shape;
    enum ggml_type type; /* of the matrices */
    bool is_mixed, is_adapter;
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
    uint32_t experts_used, window;
    bool has_output; /* apart from the embeddings */
};

enum { CONV_WIDTH = 4, FULL_ATTENTION_INTERVAL = 4, MOST_TENSORS = 1024, ADAPTER_RANK = 16 };

/* A larger tensor repeats so many of its bytes: an odd number of blocks, so that its rows differ.
 */
static size_t tile_bytes(const struct ggml_tensor *tensor)
{
    const size_t block_bytes = ggml_type_size(tensor->type);
    const size_t most = (((size_t)2 << 20) / block_bytes | 1) * block_bytes;
    return ggml_nbytes(tensor) < most ? ggml_nbytes(tensor) : most;
}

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
    if (!(tensor->data = malloc(tile_bytes(tensor))))
        abort();
    for (size_t at = 0; at < tile_bytes(tensor); at += block_bytes)
        memcpy((char *)tensor->data + at, palette + next_random(b) % blocks * block_bytes,
               block_bytes);
}

static void add_tensor(Builder *b, const char *name, struct ggml_tensor *tensor, float middle,
                       float spread)
{
    if (b->is_adapter && !strstr(name, ".lora_"))
        return;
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

static bool gets_more_bits(const Builder *b, const char *name)
{
    const int layer = b->layer, layers = (int)b->shape->layers;
    if (layer < 0)
        return strcmp(name, b->shape->has_output ? "output.weight" : "token_embd.weight") == 0;
    return (strstr(name, "attn_v.") || strstr(name, "attn_qkv.") || strstr(name, "ffn_down")) &&
           (layer < layers / 8 || layer >= 7 * layers / 8 || (layer - layers / 8) % 3 == 2);
}

static enum ggml_type choose_type(const Builder *b, const char *name, int64_t inputs)
{
    if (inputs % ggml_blck_size(b->type) || (b->type == GGML_TYPE_MXFP4 && !strstr(name, "_exps")))
        return GGML_TYPE_Q8_0;
    return b->is_mixed && gets_more_bits(b, name) ? GGML_TYPE_Q6_K : b->type;
}

/* A product with one keeps the size of its input. */
static void add_matrices(Builder *b, const char *name, int64_t inputs, int64_t outputs,
                         int64_t count)
{
    const enum ggml_type type = choose_type(b, name, inputs);
    add_tensor(b, name, ggml_new_tensor_3d(b->tensors, type, inputs, outputs, count), 0,
               sqrtf(3.0F / (float)inputs));
}

static void add_matrix(Builder *b, const char *name, int64_t inputs, int64_t outputs)
{
    char part[GGML_MAX_NAME];
    if (!b->is_adapter) {
        add_matrices(b, name, inputs, outputs, 1);
    } else if (b->layer >= 0) {
        snprintf(part, sizeof part, "%s.lora_a", name);
        add_matrices(b, part, inputs, ADAPTER_RANK, 1);
        snprintf(part, sizeof part, "%s.lora_b", name);
        add_matrices(b, part, ADAPTER_RANK, outputs, 1);
    }
}

/* ---- Layers ---- */

/* With `gated`, the query's product also gives a gate for the result. */
static void add_attention_matrices(Builder *b, bool gated)
{
    const Shape *s = b->shape;
    const int64_t queries = (int64_t)s->heads * s->head_width;
    const int64_t keys = (int64_t)s->kv_heads * s->head_width;
    add_matrix(b, "attn_q.weight", s->width, gated ? 2 * queries : queries);
    add_matrix(b, "attn_k.weight", s->width, keys);
    add_matrix(b, "attn_v.weight", s->width, keys);
    add_matrix(b, "attn_output.weight", queries, s->width);
}

static void add_attention(Builder *b, bool gated)
{
    add_attention_matrices(b, gated);
    add_floats(b, "attn_q_norm.weight", b->shape->head_width, 1, 1);
    add_floats(b, "attn_k_norm.weight", b->shape->head_width, 1, 1);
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

static void add_llama_layer(Builder *b)
{
    add_attention_matrices(b, false);
    add_feed_forward(b, "ffn_norm.weight");
    if (b->layer == 0) {
        b->layer = -1;
        add_floats(b, "rope_freqs.weight", b->shape->head_width / 2, 1, 2);
        b->layer = 0;
    }
}

static void add_gemma_layer(Builder *b)
{
    add_dense_layer(b);
    add_floats(b, "post_attention_norm.weight", b->shape->width, 1, 1);
    add_floats(b, "post_ffw_norm.weight", b->shape->width, 1, 1);
}

static void add_experts(Builder *b, const char *norm)
{
    const Shape *s = b->shape;
    add_floats(b, norm, s->width, 1, 1);
    add_floats(b, "ffn_gate_inp.weight", s->width, s->experts, 0);
    add_matrices(b, "ffn_gate_exps.weight", s->width, s->hidden, s->experts);
    add_matrices(b, "ffn_up_exps.weight", s->width, s->hidden, s->experts);
    add_matrices(b, "ffn_down_exps.weight", s->hidden, s->width, s->experts);
}

static void add_expert_layer(Builder *b)
{
    add_attention(b, false);
    add_experts(b, "ffn_norm.weight");
}

static void add_gpt_oss_layer(Builder *b)
{
    const Shape *s = b->shape;
    add_attention_matrices(b, false);
    add_experts(b, "post_attention_norm.weight");
    add_floats(b, "attn_q.bias", (int64_t)s->heads * s->head_width, 1, 0);
    add_floats(b, "attn_k.bias", (int64_t)s->kv_heads * s->head_width, 1, 0);
    add_floats(b, "attn_v.bias", (int64_t)s->kv_heads * s->head_width, 1, 0);
    add_floats(b, "attn_output.bias", s->width, 1, 0);
    add_floats(b, "attn_sinks.weight", s->heads, 1, 0);
    add_floats(b, "ffn_gate_inp.bias", s->experts, 1, 0);
    add_floats(b, "ffn_gate_exps.bias", s->hidden, s->experts, 0);
    add_floats(b, "ffn_up_exps.bias", s->hidden, s->experts, 0);
    add_floats(b, "ffn_down_exps.bias", s->width, s->experts, 0);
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
    {"dense", "qwen3", add_dense_layer, 2, 256, 256, 512, 4, 2, .head_width = 64},
    {"experts", "qwen3moe", add_expert_layer, 2, 256, 256, 256, 4, 2, 64, 8, .experts_used = 2},
    {"delta-net", "qwen35", add_hybrid_layer, 4, 256, 256, 256, 2, 1, 128, 0, 256, 64, 4,
     .groups = 2},
    {"mamba2", "mamba2", add_mamba_layer, 2, 256, 256, 0, 8, 0, 0, 0, 512, 32, 8, .groups = 2},
    {"qwen3-0.6b", "qwen3", add_dense_layer, 28, 151936, 1024, 3072, 16, 8, .head_width = 128},
    {"qwen3.5-0.8b", "qwen35", add_hybrid_layer, 24, 248320, 1024, 3584, 8, 2, 256, 0, 2048, 128,
     16, .groups = 16},
    {"mamba2-130m", "mamba2", add_mamba_layer, 24, 50288, 768, 0, 24, 0, 0, 0, 1536, 128, 24,
     .groups = 1},
    {"llama3.2-1b", "llama", add_llama_layer, 16, 128256, 2048, 8192, 32, 8, .head_width = 64},
    {"llama-8b", "llama", add_llama_layer, 32, 128256, 4096, 14336, 32, 8, 128, .has_output = true},
    {"qwen3-30b-a3b", "qwen3moe", add_expert_layer, 48, 151936, 2048, 768, 32, 4, 128, 128,
     .experts_used = 8, .has_output = true},
    {"gemma3-4b", "gemma3", add_gemma_layer, 34, 262208, 2560, 10240, 8, 4, 256, .window = 1024},
    {"gpt-oss-20b", "gpt-oss", add_gpt_oss_layer, 24, 201088, 2880, 2880, 64, 8, 64, 32,
     .experts_used = 4, .window = 128, .has_output = true},
};

/* ---- The file ---- */

/* It lasts until the next call. */
static const char *key(const Builder *b, const char *name)
{
    static char text[128];
    snprintf(text, sizeof text, "%s.%s", b->shape->architecture, name);
    return text;
}

/* Each token is a number after a space. A server needs some text to answer with. */
static void add_vocabulary(const Builder *b)
{
    const uint32_t count = b->shape->vocabulary;
    char(*words)[16] = calloc(count, sizeof *words);
    const char **tokens = calloc(count, sizeof *tokens);
    if (!words || !tokens)
        exit(EXIT_FAILURE);
    for (uint32_t i = 0; i < count; i++) {
        snprintf(words[i], sizeof *words, " %u", i);
        tokens[i] = words[i];
    }
    gguf_set_val_str(b->file, "tokenizer.ggml.model", "rwkv");
    gguf_set_arr_str(b->file, "tokenizer.ggml.tokens", tokens, count);
    free(tokens);
    free(words);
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
        {"expert_used_count", s->experts_used},
        {"expert_feed_forward_length", s->hidden},
        {"ssm.conv_kernel", CONV_WIDTH},
        {"ssm.inner_size", s->inner},
        {"ssm.state_size", s->state},
        {"ssm.time_step_rank", s->state_heads},
        {"ssm.group_count", s->groups},
    };
    gguf_set_val_str(b->file, "general.architecture", s->architecture);
    add_vocabulary(b);
    gguf_set_val_f32(b->file, key(b, "attention.layer_norm_rms_epsilon"), 1e-6F);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        gguf_set_val_u32(b->file, key(b, sizes[i].name), sizes[i].value);
    if (b->is_adapter) {
        gguf_set_val_str(b->file, "general.type", "adapter");
        gguf_set_val_str(b->file, "adapter.type", "lora");
    }
    if (s->window > 0)
        gguf_set_val_u32(b->file, key(b, "attention.sliding_window"), s->window);
    if (s->add_layer == add_hybrid_layer) {
        const int32_t sections[] = {11, 11, 10, 0};
        gguf_set_val_u32(b->file, key(b, "rope.dimension_count"), 64);
        gguf_set_arr_data(b->file, key(b, "rope.dimension_sections"), GGUF_TYPE_INT32, sections, 4);
    }
}

/* Frees each tile once it is written. */
static bool append_tensors(const Builder *b, const char *path)
{
    static const char padding[GGUF_DEFAULT_ALIGNMENT];
    FILE *file = fopen(path, "ab");
    bool written = file != NULL;
    for (struct ggml_tensor *tensor = ggml_get_first_tensor(b->tensors); tensor;
         tensor = ggml_get_next_tensor(b->tensors, tensor)) {
        const size_t tile = tile_bytes(tensor), bytes = tensor->data ? ggml_nbytes(tensor) : 0;
        const size_t gap = GGML_PAD(bytes, sizeof padding) - bytes;
        for (size_t at = 0; written && at < bytes; at += tile)
            written = fwrite(tensor->data, bytes - at < tile ? bytes - at : tile, 1, file) == 1;
        written = written && fwrite(padding, 1, gap, file) == gap;
        free(tensor->data);
    }
    return file && fclose(file) == 0 && written;
}

static bool write_model(Builder b, const char *path)
{
    const Shape *shape = b.shape;
    const struct ggml_init_params room = {MOST_TENSORS * ggml_tensor_overhead(), .no_alloc = true};
    b.file = gguf_init_empty();
    b.tensors = ggml_init(room);
    describe(&b);
    add_matrix(&b, "token_embd.weight", shape->width, shape->vocabulary);
    add_floats(&b, "output_norm.weight", shape->width, 1, 1);
    if (shape->has_output)
        add_matrix(&b, "output.weight", shape->width, shape->vocabulary);
    for (b.layer = 0; b.layer < (int)shape->layers; b.layer++) {
        add_floats(&b, "attn_norm.weight", shape->width, 1, 1);
        shape->add_layer(&b);
    }
    const bool written = gguf_write_to_file(b.file, path, true) && append_tensors(&b, path);
    gguf_free(b.file);
    ggml_free(b.tensors);
    return written;
}

int main(int argc, char **argv)
{
    static const enum ggml_type TYPES[] = {GGML_TYPE_F32,  GGML_TYPE_F16,  GGML_TYPE_Q8_0,
                                           GGML_TYPE_Q4_0, GGML_TYPE_Q4_K, GGML_TYPE_MXFP4};
    const char *type = argc == 4 ? argv[2] : "";
    Builder b = {.is_mixed = strcmp(type, "Q4_K_M") == 0,
                 .is_adapter = strcmp(type, "lora") == 0,
                 .layer = -1};
    type = b.is_mixed ? "q4_K" : b.is_adapter ? "f16" : type;
    for (size_t s = 0; argc == 4 && s < sizeof SHAPES / sizeof *SHAPES; s++)
        for (size_t t = 0; t < sizeof TYPES / sizeof *TYPES; t++)
            if (strcmp(argv[1], SHAPES[s].name) == 0 &&
                strcmp(type, ggml_type_name(TYPES[t])) == 0) {
                b.shape = &SHAPES[s];
                b.type = TYPES[t];
                return write_model(b, argv[3]) ? EXIT_SUCCESS : EXIT_FAILURE;
            }
    fputs("usage: random_model NAME TYPE FILE, with a name and a type from its tables\n", stderr);
    return 2;
}
