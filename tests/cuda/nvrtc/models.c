/* NVRTC compiles the specialized kernels of real models, which needs no GPU. */
#include "gen/kernel/specialize.h"
#include "gen/target/cuda/files.h"
#include "gen/tools/compile/plugin/cuda/nvrtc.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

#include <solder/json.h>
#include <solder/planner.h>
#include <solder/provider.h>
#include <string.h>

extern const solder_rules fusion_rules;

static const struct {
    const char *graph;
    int capability;
    GpuDevice device;
} CASES[] = {{"tests/graphs/qwen3-0.6b.decode.json", 90, {132, 227 << 10, true}},
             {"tests/graphs/gpt-oss-20b.decode.json", 75, {40, 64 << 10, false}}};

typedef struct {
    const KernelList *kernels;
    size_t number;
    LIST(uint64_t) keys;
    size_t tiled, copying;
} Compiler;

static void *no_memory(void *context, size_t bytes)
{
    (void)bytes;
    return context;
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
    ck_assert_msg(compile_cubin(diagnostics, source, CASES[c->number].capability), "%.2000s",
                  diagnostics->all.at[0].message);
    c->tiled += launch->tiling != NULL;
    c->copying += strstr(source, "solder_start_copy") != NULL;
}

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    static _Alignas(256) char nowhere;
    Compiler *c = self->context;
    const GpuOptions options = {true, CASES[c->number].device, no_memory, &nowhere};
    GpuLaunchList launches;
    if (!gpu_accepts(c->kernels, call, why))
        return false;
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

TEST_EACH(a_decode_graph_compiles_with_bulk_copies_only_where_the_gpu_has_them, COUNT_OF(CASES))
{
    Compiler compiler = {library_kernels(), .number = (size_t)_i};
    const solder_provider provider = {sizeof provider, &compiler, .accepts = accepts};
    solder_graph *graph;
    solder_planner *planner;
    solder_plan *plan;
    FILE *file = fopen(CASES[_i].graph, "r");
    ck_assert_int_eq(
        solder_json_read_graph(file, solder_rules_dialect(&fusion_rules), NULL, &graph, NULL),
        SOLDER_OK);
    ck_assert_int_eq(solder_planner_create(&fusion_rules, NULL, &planner, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(
                         planner, graph,
                         &(solder_plan_options){sizeof(solder_plan_options), .provider = &provider},
                         &plan, NULL),
                     SOLDER_OK);
    ck_assert_uint_ge(compiler.tiled, 4);
    ck_assert_uint_eq(compiler.copying, CASES[_i].device.has_bulk_copy ? compiler.tiled : 0);
    ck_assert_uint_lt(compiler.keys.count, 20); /* the layers share their kernels */
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    fclose(file);
}
END_TEST
