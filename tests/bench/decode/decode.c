/* An ordinary user of libllama, with all layers on the GPU. It prints "TEST VALUE" for each test on
 * its command line, or if there is none, for each line of its input:
 *
 *     decode MODEL [TEST]...
 *
 *     tg128, d4096    tokens a second as llama-bench takes them, from an empty cache or that deep
 *     pp512           the same for a prompt
 *     s2, s4, s8      the same for so many sequences at once
 *     start           the monotonic clock after three tokens, less the time to load the model
 *     memory          MiB in use on the GPU after 512 tokens
 *     growth          how many more after 10,000
 *     prompted        the same, if the first 256 come as a prompt
 *     logits          a digest of those of 600 tokens
 *     perplexity      of the file DECODE_TEXT, up to 4,096 tokens, taken one at a time
 *     bytes           of the weights that one token reads
 *
 * DECODE_TOKENS in the environment caps each count of tokens, to try it all on a CPU. */
#include "gen/text/digest.h"

#include <gguf.h>
#include <llama.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* llama.cpp 1.0 has newer calls for batches, which the earlier ones lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { REPETITIONS = 5, GENERATED = 128, PROMPT = 512, DEPTH = 4096, LONG_RUN = 10000 };

typedef struct {
    struct llama_context *context;
    llama_batch batch;
    uint32_t vocabulary, random;
    int sequences;
    llama_pos position;
    const llama_token *text; /* or NULL for random tokens */
} Session;

static struct llama_model *model;
static int64_t loading_time;

static int capped(int tokens)
{
    const char *text = getenv("DECODE_TOKENS");
    const long most = text ? strtol(text, NULL, 10) : tokens;
    return most > 0 && most < tokens ? (int)most : tokens;
}

static Session open_session(int tokens, int sequences)
{
    struct llama_context_params params = llama_context_default_params();
    params.n_ctx = (uint32_t)(tokens * sequences);
    params.n_seq_max = (uint32_t)sequences;
    params.swa_full = false;
    const Session s = {llama_init_from_model(model, params), llama_batch_init(PROMPT, 0, 1),
                       (uint32_t)llama_vocab_n_tokens(llama_model_get_vocab(model)),
                       .sequences = sequences};
    if (!s.context)
        exit(EXIT_FAILURE);
    return s;
}

static void close_session(Session *s)
{
    llama_batch_free(s->batch);
    llama_free(s->context);
}

/* One batch with so many tokens for each sequence. */
static void feed(Session *s, int tokens)
{
    llama_batch *batch = &s->batch;
    batch->n_tokens = tokens * s->sequences;
    for (int i = 0; i < batch->n_tokens; i++) {
        batch->token[i] =
            s->text ? *s->text++ : (llama_token)((++s->random * 2654435761U >> 8) % s->vocabulary);
        batch->pos[i] = s->position + i % tokens;
        batch->n_seq_id[i] = 1;
        batch->seq_id[i][0] = i / tokens;
        batch->logits[i] = (int8_t)(i % tokens == tokens - 1);
    }
    s->position += tokens;
    if (llama_decode(s->context, *batch) != 0)
        exit(EXIT_FAILURE);
    llama_synchronize(s->context);
}

static void generate(Session *s, int tokens)
{
    for (int i = 0; i < tokens; i++)
        feed(s, 1);
}

/* A recurrent state cannot be cut back, so it is built again. */
static void restart(Session *s, int depth)
{
    llama_memory_t cache = llama_get_memory(s->context);
    if (depth > 0 && s->position > depth && llama_memory_seq_rm(cache, 0, depth, -1)) {
        s->position = depth;
        return;
    }
    llama_memory_clear(cache, false);
    s->position = 0;
    while (s->position < depth)
        feed(s, depth - s->position < PROMPT ? depth - s->position : PROMPT);
}

/* The mean over the repetitions of so many batches, after one batch to warm up. */
static double speed(int depth, int batches, int tokens, int sequences)
{
    Session s = open_session(depth + batches * tokens, sequences);
    double sum = 0;
    feed(&s, tokens);
    for (int repetition = 0; repetition < REPETITIONS; repetition++) {
        restart(&s, depth);
        const int64_t start = ggml_time_us();
        for (int i = 0; i < batches; i++)
            feed(&s, tokens);
        sum += 1e6 * batches * tokens * sequences / (double)(ggml_time_us() - start);
    }
    close_session(&s);
    return sum / REPETITIONS;
}

static double mebibytes_in_use(void)
{
    ggml_backend_dev_t gpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU);
    size_t spare = 0, total = 0;
    if (gpu)
        ggml_backend_dev_memory(gpu, &spare, &total);
    return (double)(total - spare) / (1 << 20);
}

static double memory(bool wants_growth, bool has_prompt)
{
    Session s = open_session(LONG_RUN, 1);
    if (has_prompt)
        feed(&s, capped(PROMPT / 2));
    generate(&s, capped(has_prompt ? PROMPT / 2 : PROMPT));
    const double early = mebibytes_in_use();
    generate(&s, wants_growth ? capped(LONG_RUN - PROMPT) : 0);
    const double late = mebibytes_in_use();
    close_session(&s);
    return wants_growth ? late - early : early;
}

/* It is cut to what a double holds. */
static double digest_logits(int tokens)
{
    Session s = open_session(tokens, 1);
    Digest digest = EMPTY_DIGEST;
    for (int i = 0; i < tokens; i++) {
        feed(&s, 1);
        digest_add(&digest, llama_get_logits_ith(s.context, -1), s.vocabulary * sizeof(float));
    }
    close_session(&s);
    return (double)(digest.hash >> 16);
}

static double time_after_start(void)
{
    digest_logits(3);
    return (double)(ggml_time_us() - loading_time) / 1e6;
}

/* The context starts anew after each prompt's worth of tokens. */
static double perplexity(const char *path)
{
    static char text[8 * DEPTH];
    static llama_token tokens[sizeof text];
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file) {
        fputs("decode: DECODE_TEXT must name a file\n", stderr);
        exit(2);
    }
    const int32_t bytes = (int32_t)fread(text, 1, sizeof text, file);
    fclose(file);
    const int known =
        llama_tokenize(llama_model_get_vocab(model), text, bytes, tokens, bytes, false, false);
    const int count = capped(known <= DEPTH ? known - 1 : DEPTH);
    Session s = open_session(PROMPT, 1);
    double surprise = 0;
    for (s.text = tokens; s.text < tokens + count;) {
        if (s.position == PROMPT)
            restart(&s, 0);
        feed(&s, 1);
        const float *logits = llama_get_logits_ith(s.context, -1);
        double sum = 0;
        for (uint32_t i = 0; i < s.vocabulary; i++)
            sum += expf(logits[i] - logits[*s.text]);
        surprise += log(sum);
    }
    close_session(&s);
    return exp(surprise / count);
}

static double count_of(const struct gguf_context *file, const char *name)
{
    char key[128];
    snprintf(key, sizeof key, "%s.%s",
             gguf_get_val_str(file, gguf_find_key(file, "general.architecture")), name);
    return gguf_get_val_u32(file, gguf_find_key(file, key));
}

static double bytes_for_a_token(const char *path)
{
    struct gguf_context *file = gguf_init_from_file(path, (struct gguf_init_params){true, NULL});
    double bytes = 0;
    for (int64_t i = 0; i < gguf_get_n_tensors(file); i++) {
        const char *name = gguf_get_tensor_name(file, i);
        const double size = (double)gguf_get_tensor_size(file, i);
        if (strstr(name, "_exps"))
            bytes += size * count_of(file, "expert_used_count") / count_of(file, "expert_count");
        else if (!strstr(name, "token_embd") || gguf_find_tensor(file, "output.weight") < 0)
            bytes += size;
    }
    gguf_free(file);
    return bytes;
}

static double run_test(const char *path, const char *test)
{
    if (strcmp(test, "tg128") == 0 || strcmp(test, "d4096") == 0)
        return speed(test[0] == 'd' ? capped(DEPTH) : 0, capped(GENERATED), 1, 1);
    if (strcmp(test, "s2") == 0 || strcmp(test, "s4") == 0 || strcmp(test, "s8") == 0)
        return speed(0, capped(GENERATED / 2), 1, test[1] - '0');
    if (strcmp(test, "pp512") == 0)
        return speed(0, 1, capped(PROMPT), 1);
    if (strcmp(test, "memory") == 0 || strcmp(test, "growth") == 0 || strcmp(test, "prompted") == 0)
        return memory(test[0] != 'm', test[0] == 'p');
    if (strcmp(test, "start") == 0)
        return time_after_start();
    if (strcmp(test, "logits") == 0)
        return digest_logits(capped(600));
    if (strcmp(test, "perplexity") == 0)
        return perplexity(getenv("DECODE_TEXT"));
    if (strcmp(test, "bytes") == 0)
        return bytes_for_a_token(path);
    fprintf(stderr, "decode: there is no test %s\n", test);
    exit(2);
}

static void print_test(const char *path, const char *test)
{
    printf("%s %.4f\n", test, run_test(path, test));
    fflush(stdout);
}

static void log_errors(enum ggml_log_level level, const char *text, void *unused)
{
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: decode MODEL [TEST]...\n", stderr);
        return 2;
    }
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model_params params = llama_model_default_params();
    params.n_gpu_layers = 999;
    const int64_t start = ggml_time_us();
    model = llama_model_load_from_file(argv[1], params);
    loading_time = ggml_time_us() - start;
    if (!model)
        return EXIT_FAILURE;
    for (int i = 2; i < argc; i++)
        print_test(argv[1], argv[i]);
    for (char test[32]; argc == 2 && scanf("%31s", test) == 1;)
        print_test(argv[1], test);
    llama_model_free(model);
    return EXIT_SUCCESS;
}
