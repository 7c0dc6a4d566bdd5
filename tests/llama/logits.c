/* An ordinary user of libllama, which knows nothing of Solder. It writes the logits of a fixed
 * script of prefills and decodes to a file, as floats:
 *
 *     logits MODEL SCENARIO FILE
 *
 *     one        one sequence
 *     several    three sequences, which join, fork and start again
 *     contexts   the same in two contexts at once, one with flash attention and one without
 *     models     as contexts, each with its own copy of the model
 *     long       one sequence, a token at a time, for as long as makes the cache grow twice
 *     mixed      one sequence, in batches of which some have no outputs
 *     watched    one sequence, with an eval callback
 *
 * A scenario may end in any of these:
 *
 *     +yarn      stretch the context fourfold
 *     +q8_0      quantize the cache
 *     +lora      apply the adapter in MODEL.lora
 *     +gpu       put all layers on the GPU, or with +last only the last; otherwise there are none
 *     +host      leave the experts on the CPU
 *     +nkvo      leave the cache there */
#include <llama.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* llama.cpp 1.0 has newer calls for batches, which the earlier ones lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { SEQUENCES = 3, MOST_TOKENS = 64, MOST_CONTEXTS = 2, LONG_RUN = 520 };

typedef struct {
    struct llama_context *context;
    int32_t vocabulary;
    bool several, is_long, is_mixed;
    bool is_silent; /* the next batch has no outputs */
    llama_pos positions[SEQUENCES];
    uint32_t tokens; /* so far */
    FILE *output;
    char *bytes;
    size_t size;
    bool failed;
} Session;

/* Feeds each sequence its number of tokens, in one batch. */
static void feed(Session *s, int first, int second, int third)
{
    const int counts[SEQUENCES] = {first, second, third};
    llama_batch batch = llama_batch_init(MOST_TOKENS, 0, 1);
    for (llama_seq_id sequence = 0; sequence < SEQUENCES; sequence++) {
        for (int i = 0; i < counts[sequence]; i++) {
            const int at = batch.n_tokens++;
            batch.token[at] = (llama_token)(++s->tokens * 2654435761U >> 8) % s->vocabulary;
            batch.pos[at] = s->positions[sequence]++;
            batch.n_seq_id[at] = 1;
            batch.seq_id[at][0] = sequence;
            batch.logits[at] = (int8_t)(!s->is_silent && (counts[sequence] - i) % 8 == 1);
        }
    }
    s->failed |= llama_decode(s->context, batch) != 0;
    for (int i = 0; i < batch.n_tokens && !s->failed; i++)
        if (batch.logits[i])
            fwrite(llama_get_logits_ith(s->context, i), sizeof(float), (size_t)s->vocabulary,
                   s->output);
    llama_batch_free(batch);
}

static void restart(Session *s, llama_seq_id sequence)
{
    llama_memory_seq_rm(llama_get_memory(s->context), sequence, -1, -1);
    s->positions[sequence] = 0;
}

static void play_one(Session *s)
{
    static const int COUNTS[] = {40, 1, 1, 1, 5, 1, 1, 2, 17, 1};
    for (size_t i = 0; i < sizeof COUNTS / sizeof *COUNTS; i++)
        feed(s, COUNTS[i], 0, 0);
    restart(s, 0);
    feed(s, 1, 0, 0);
    feed(s, 1, 0, 0);
}

static void play_mixed(Session *s)
{
    static const int COUNTS[] = {32, 32, 1, 1, 7, 64, 1, 2, 1};
    for (size_t i = 0; i < sizeof COUNTS / sizeof *COUNTS; i++) {
        s->is_silent = i % 4 == 0;
        feed(s, COUNTS[i], 0, 0);
    }
}

static void play_several(Session *s)
{
    feed(s, 9, 9, 9);
    feed(s, 1, 1, 1);
    feed(s, 1, 1, 1);
    feed(s, 1, 0, 1);
    feed(s, 0, 1, 0);
    feed(s, 0, 0, 1);
    restart(s, 1);
    feed(s, 1, 7, 3);
    restart(s, 0);
    llama_memory_seq_cp(llama_get_memory(s->context), 2, 0, -1, -1);
    s->positions[0] = s->positions[2];
    feed(s, 1, 0, 0);
    feed(s, 1, 1, 1);
    feed(s, 1, 1, 1);
}

static void *play(void *session)
{
    Session *s = session;
    if (s->several)
        play_several(s);
    else if (s->is_mixed)
        play_mixed(s);
    else if (!s->is_long)
        play_one(s);
    for (int i = 0; s->is_long && i < LONG_RUN; i++)
        feed(s, 1, 0, 0);
    return NULL;
}

/* Like an importance matrix, it looks at each product's input. */
static bool watch(struct ggml_tensor *tensor, bool ask, void *session)
{
    if (ask)
        return tensor->op == GGML_OP_MUL_MAT;
    fwrite(tensor->src[1]->data, sizeof(float), 1, ((Session *)session)->output);
    return true;
}

static int count_contexts(const char *scenario)
{
    return strstr(scenario, "contexts") || strstr(scenario, "models") ? MOST_CONTEXTS : 1;
}

static struct llama_model *load_model(const char *path, const char *scenario)
{
    const struct llama_model_tensor_buft_override on_cpu[] = {
        {"_exps", ggml_backend_cpu_buffer_type()}, {0}};
    struct llama_model_params params = llama_model_default_params();
    params.n_gpu_layers = strstr(scenario, "+last") ? 2 : strstr(scenario, "+gpu") ? 999 : 0;
    params.tensor_buft_overrides = strstr(scenario, "+host") ? on_cpu : NULL;
    return llama_model_load_from_file(path, params);
}

/* The model frees the adapter. */
static bool apply_adapter(const Session *s, struct llama_model *model, const char *model_path)
{
    char path[4096];
    float scale = 0.5F;
    snprintf(path, sizeof path, "%s.lora", model_path);
    struct llama_adapter_lora *adapter = llama_adapter_lora_init(model, path);
    return adapter && llama_set_adapters_lora(s->context, &adapter, 1, &scale) == 0;
}

static bool open_session(Session *s, struct llama_model *model, const char *scenario, int number)
{
    *s = (Session){.vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model)),
                   .several = strstr(scenario, "several") || count_contexts(scenario) > 1,
                   .is_long = strstr(scenario, "long"),
                   .is_mixed = strstr(scenario, "mixed")};
    struct llama_context_params params = llama_context_default_params();
    params.n_ctx = 256 * SEQUENCES;
    params.n_batch = params.n_ubatch = MOST_TOKENS;
    params.n_seq_max = s->several ? SEQUENCES : 1;
    params.n_threads = params.n_threads_batch = strstr(scenario, "one") ? 2 : 1;
    params.flash_attn_type = number ? LLAMA_FLASH_ATTN_TYPE_DISABLED : LLAMA_FLASH_ATTN_TYPE_AUTO;
    params.cb_eval = strstr(scenario, "watched") ? watch : NULL;
    params.cb_eval_user_data = s;
    params.offload_kqv = !strstr(scenario, "+nkvo");
    if (strstr(scenario, "+yarn")) {
        params.rope_scaling_type = LLAMA_ROPE_SCALING_TYPE_YARN;
        params.rope_freq_scale = 0.25F;
        params.yarn_orig_ctx = MOST_TOKENS;
    }
    if (strstr(scenario, "+q8_0"))
        params.type_k = params.type_v = GGML_TYPE_Q8_0;
    s->context = llama_init_from_model(model, params);
    s->output = open_memstream(&s->bytes, &s->size);
    return s->context && s->output;
}

static bool play_all(struct llama_model **models, const char *path, const char *scenario,
                     FILE *file)
{
    const int count = count_contexts(scenario);
    Session sessions[MOST_CONTEXTS];
    pthread_t threads[MOST_CONTEXTS];
    for (int i = 0; i < count; i++)
        if (!open_session(&sessions[i], models[i], scenario, i) ||
            (strstr(scenario, "+lora") && !apply_adapter(&sessions[i], models[i], path)) ||
            pthread_create(&threads[i], NULL, play, &sessions[i]) != 0)
            exit(EXIT_FAILURE);

    bool fine = true;
    for (int i = 0; i < count; i++) {
        Session *s = &sessions[i];
        pthread_join(threads[i], NULL);
        fclose(s->output);
        fine = fine && !s->failed && fwrite(s->bytes, 1, s->size, file) == s->size;
        free(s->bytes);
        llama_free(s->context);
    }
    return fine;
}

static void log_errors(enum ggml_log_level level, const char *text, void *unused)
{
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: logits MODEL SCENARIO FILE\n", stderr);
        return 2;
    }
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model *models[MOST_CONTEXTS] = {load_model(argv[1], argv[2])};
    models[1] = strstr(argv[2], "models") ? load_model(argv[1], argv[2]) : models[0];
    FILE *file = models[0] && models[1] ? fopen(argv[3], "wb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    const bool played = play_all(models, argv[1], argv[2], file);
    if (models[1] != models[0])
        llama_model_free(models[1]);
    llama_model_free(models[0]);
    return fclose(file) == 0 && played ? EXIT_SUCCESS : EXIT_FAILURE;
}
