/* NVRTC compiles the specialized kernels of real models, which needs no GPU. */
#include "gen/kernel/specialize.h"
#include "gen/target/cuda/files.h"
#include "gen/tools/compile/plugin/cuda/nvrtc.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

#include <elf.h>
#include <solder/json.h>
#include <solder/planner.h>
#include <solder/provider.h>
#include <string.h>

extern const solder_rules fusion_rules;

typedef struct {
    int capability;
    GpuDevice device;
} Card;

static const Card H100 = {90, {132, 227 << 10, true}}, T4 = {75, {40, 64 << 10, false}},
                  RTX_5090 = {120, {170, 99 << 10, true}};

static const struct {
    const char *graph;
    const Card *card;
} CASES[] = {{"tests/graphs/qwen3-0.6b.decode.json", &H100},
             {"tests/graphs/gpt-oss-20b.decode.json", &T4}};

typedef struct {
    const KernelList *kernels;
    const Card *card;
    LIST(uint64_t) keys;
    size_t tiled, copying, prefetching, releasing_late, general;
    const char *refusal;
} Compiler;

static void *no_memory(void *context, size_t bytes)
{
    (void)bytes;
    return context;
}

/* The names of its symbols lie before its table of sections. */
static bool calls_the_driver(const void *cubin)
{
    static const char prefix[] = "__cuda_syscall";
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    for (size_t at = 0; at + sizeof prefix < header.e_shoff; at++)
        if (memcmp((const char *)cubin + at, prefix, sizeof prefix - 1) == 0)
            return true;
    return false;
}

static void compile_once(Compiler *c, const GpuLaunch *launch)
{
    for (size_t i = 0; i < c->keys.count; i++)
        if (c->keys.at[i] == launch->key)
            return;
    APPEND(test_arena(), &c->keys, launch->key);
    Diagnostics *diagnostics = new_diagnostics();
    const LoopFunction *function = gpu_launch_function(test_arena(), launch);
    ck_assert_pstr_eq(loop_verify(function), NULL);
    const char *source = specialized_cuda_source(test_arena(), "kernel", function);
    const void *cubin = compile_cubin(diagnostics, source, c->card->capability);
    ck_assert_msg(cubin, "%.2000s", diagnostics->all.at[0].message);
    ck_assert(!calls_the_driver(cubin));
    c->general += launch->weights != NULL;
    c->tiled += launch->tiling != NULL;
    c->copying += strstr(source, "solder_start_copy") != NULL;
    c->prefetching += strstr(source, "solder_prefetch") != NULL;
    const char *release = strstr(source, "solder_let_consumers_start");
    const char *await = strstr(source, "solder_await_copy");
    ck_assert_ptr_nonnull(release);
    c->releasing_late += await && strstr(source, "__syncthreads") < release;
}

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    static _Alignas(256) char nowhere;
    Compiler *c = self->context;
    const GpuOptions options = {true, c->card->device, no_memory, &nowhere};
    GpuLaunchList launches;
    if (!gpu_accepts_if_fast(c->kernels, call, why)) {
        c->refusal = *why;
        return false;
    }
    ck_assert_pstr_eq(gpu_launches(test_arena(), find_kernel(c->kernels, call->command), call,
                                   &options, &launches),
                      NULL);
    for (size_t i = 0; i < launches.count; i++)
        compile_once(c, &launches.at[i]);
    return true;
}

static const KernelList *library_kernels(void)
{
    const char *folder = "rules";
    const Library *library =
        load_library(new_diagnostics(), &(PathList){&folder, 1}, &(PathList){0});
    return &generate(new_diagnostics(), library, &(GenerateOptions){0})->kernel_irs;
}

static Compiler compile_graph(FILE *file, const Card *card)
{
    Compiler compiler = {library_kernels(), .card = card};
    const solder_provider provider = {sizeof provider, &compiler, .accepts = accepts};
    solder_graph *graph;
    solder_planner *planner;
    solder_plan *plan;
    ck_assert_int_eq(
        solder_json_read_graph(file, solder_rules_dialect(&fusion_rules), NULL, &graph, NULL),
        SOLDER_OK);
    ck_assert_int_eq(solder_planner_create(&fusion_rules, NULL, &planner, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(
                         planner, graph,
                         &(solder_plan_options){sizeof(solder_plan_options), .provider = &provider},
                         &plan, NULL),
                     SOLDER_OK);
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    fclose(file);
    return compiler;
}

TEST_EACH(a_decode_graph_compiles_with_bulk_copies_only_where_the_gpu_has_them, COUNT_OF(CASES))
{
    const Compiler compiler = compile_graph(fopen(CASES[_i].graph, "r"), CASES[_i].card);
    ck_assert_uint_ge(compiler.tiled, 4);
    ck_assert_uint_eq(compiler.copying, CASES[_i].card->device.has_bulk_copy ? compiler.tiled : 0);
    ck_assert_uint_lt(compiler.keys.count, 20); /* the layers share their kernels */
    ck_assert_pstr_eq(compiler.refusal, NULL);
}
END_TEST

/* One product of `columns` by `rows`, and a residual. */
static Compiler compile_product(const Card *card, const char *type, int block, int block_bytes,
                                int columns, int rows, int tokens)
{
    const int row = columns / block * block_bytes;
    const char *vector = "\"type\": \"f32\", \"ne\": [%d, %d, 1, 1], \"nb\": [4, %d, %d, %d]";
    const char *x = TEXT(vector, columns, tokens, 4 * columns, 4 * columns * tokens,
                         4 * columns * tokens),
               *y = TEXT(vector, rows, tokens, 4 * rows, 4 * rows * tokens, 4 * rows * tokens);
    const char *text = TEXT(
        "{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\", \"name\": \"down\","
        " \"tensors\": [{\"op\": \"NONE\", \"type\": \"%s\", \"ne\": [%d, %d, 1, 1],"
        " \"nb\": [%d, %d, %d, %d]}, {\"op\": \"NONE\", %s, \"input\": true},"
        " {\"op\": \"NONE\", %s, \"input\": true}, {\"op\": \"MUL_MAT\", %s, \"src\": [0, 1]},"
        " {\"op\": \"ADD\", %s, \"src\": [3, 2], \"output\": true}]}",
        type, columns, rows, block_bytes, row, row * rows, row * rows, x, y, y, y);
    return compile_graph(fmemopen((void *)text, strlen(text), "r"), card);
}

TEST(rows_that_are_too_long_for_the_ring_are_tiled_without_copies)
{
    const Compiler usual = compile_product(&RTX_5090, "q6_K", 256, 210, 4096, 4096, 1);
    ck_assert_uint_eq(usual.copying, 1);
    const Compiler wide = compile_product(&RTX_5090, "q6_K", 256, 210, 18944, 3584, 1);
    ck_assert_uint_eq(wide.tiled, 1);
    ck_assert_uint_eq(wide.copying, 0);
}
END_TEST

TEST_EACH(the_gaps_in_a_stream_of_weights_are_filled_by_its_length, 3)
{
    static const struct {
        int rows;
        size_t prefetching, releasing_late;
    } STREAMS[] = {{1024, 0, 0}, {14336, 1, 1}, {65536, 1, 0}};
    const Compiler compiler = compile_product(&H100, "q4_K", 256, 144, 4096, STREAMS[_i].rows, 1);
    ck_assert_uint_eq(compiler.copying, 1);
    ck_assert_uint_eq(compiler.prefetching, STREAMS[_i].prefetching);
    ck_assert_uint_eq(compiler.releasing_late, STREAMS[_i].releasing_late);
}
END_TEST

/* Each token takes 2 of 4 experts, of 1,024 by 2,048 in blocks of 32. */
static Compiler compile_experts(const char *type, int block_bytes, int tokens)
{
    const int row = 32 * block_bytes;
    const char *text = TEXT(
        "{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\", \"name\": \"up\","
        " \"tensors\": [{\"op\": \"NONE\", \"type\": \"%s\", \"ne\": [1024, 2048, 4, 1],"
        " \"nb\": [%d, %d, %d, %d]}, {\"op\": \"NONE\", \"type\": \"f32\", \"input\": true,"
        " \"ne\": [1024, 1, %d, 1], \"nb\": [4, 4096, 4096, %d]}, {\"op\": \"NONE\","
        " \"type\": \"i32\", \"input\": true, \"ne\": [2, %d, 1, 1], \"nb\": [4, 8, %d, %d]},"
        " {\"op\": \"MUL_MAT_ID\", \"type\": \"f32\", \"output\": true, \"src\": [0, 1, 2],"
        " \"ne\": [2048, 2, %d, 1], \"nb\": [4, 8192, 16384, %d]}]}",
        type, block_bytes, row, row * 2048, row * 8192, tokens, 4096 * tokens, tokens, 8 * tokens,
        8 * tokens, tokens, 16384 * tokens);
    return compile_graph(fmemopen((void *)text, strlen(text), "r"), &H100);
}

TEST(past_four_tokens_a_large_matrix_is_left_to_the_host)
{
    ck_assert_uint_eq(compile_product(&H100, "q4_K", 256, 144, 4096, 4096, 4).tiled, 1);
    ck_assert_uint_eq(compile_product(&H100, "q4_K", 256, 144, 2048, 2048, 8).tiled, 1);
    ck_assert_uint_eq(compile_experts("q4_0", 18, 8).tiled, 1);
    const Compiler large = compile_product(&H100, "q4_K", 256, 144, 4096, 4096, 5);
    ck_assert_uint_eq(large.tiled, 0);
    assert_contains(large.refusal, "for over 4 tokens");
}
END_TEST

TEST(experts_whose_numbers_are_looked_up_are_left_to_the_host_for_several_tokens)
{
    ck_assert_uint_eq(compile_experts("mxfp4", 17, 1).tiled, 1);
    ck_assert_uint_eq(compile_experts("q4_0", 18, 2).tiled, 1);
    const Compiler several = compile_experts("mxfp4", 17, 2);
    ck_assert_uint_eq(several.keys.count, 0);
    assert_contains(several.refusal, "for several tokens");
}
END_TEST

TEST(large_weights_that_cannot_be_tiled_are_left_to_the_host)
{
    const Compiler few = compile_product(&H100, "f16", 1, 2, 18944, 8, 1);
    ck_assert_uint_eq(few.general, 1);
    const Compiler many = compile_product(&H100, "f16", 1, 2, 18944, 3584, 1);
    ck_assert_uint_eq(many.keys.count, 0);
    assert_contains(many.refusal, "the tuned product does not suit");
}
END_TEST
