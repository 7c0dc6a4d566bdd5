/* For each graph that is named, prints a line with the commands and the microseconds of a replay:
 * unfused in a chain, fused in a chain, fused with its deps, and with early launch. With no graph
 * it only looks for a GPU. */
#include <cuda_runtime_api.h>
#include <solder/cuda.h>
#include <solder/json.h>
#include <solder/memory.h>
#include <solder/verify.h>
#include <stdlib.h>
#include <string.h>

extern const solder_rules fusion_rules;
extern const solder_cuda_kernel fusion_cuda_kernels[], fusion_cuda_ops[];

enum { VARIANTS = 4, ROUNDS = 15, REPLAYS = 10 };

typedef struct {
    solder_graph *graph;
    void **leaves; /* by tensor */
} Data;

typedef struct {
    solder_plan *plan;
    solder_cuda_program *program;
    float microseconds[ROUNDS];
} Variant;

static solder_error error;

static void need(bool fine, const char *otherwise)
{
    if (!fine) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

static void check(solder_status status)
{
    need(status == SOLDER_OK, error.message);
}

static void check_cuda(cudaError_t code)
{
    need(code == cudaSuccess, cudaGetErrorString(code));
}

/* Indices count up. Floats have random signs and digits: near 1 as f32, and near 0.02 as f16. */
static void fill(void *data, size_t bytes, const char *type)
{
    uint32_t *words = data, seed = (uint32_t)bytes;
    for (uint32_t i = 0; i < bytes / sizeof *words; i++) {
        seed = seed * 1664525 + 1013904223;
        words[i] = strcmp(type, "f32") == 0   ? (seed & 0x807fffff) | 0x3f000000
                   : strcmp(type, "f16") == 0 ? (seed & 0x83ff83ff) | 0x24002400
                   : strcmp(type, "i32") == 0 ? i
                                              : (i % 2 == 0 ? i / 2 : 0);
    }
}

static void *locate(void *context, solder_id id)
{
    const Data *data = context;
    if (data->leaves[id])
        return data->leaves[id];
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(data->graph, id, &info);
    const size_t bytes = (size_t)solder_graph_bytes(data->graph, id);
    void *values = calloc(bytes, 1);
    need(values, "out of memory");
    fill(values, bytes, solder_dialect_type_name(solder_graph_dialect(data->graph), info.type));
    check_cuda(cudaMalloc(&data->leaves[id], bytes));
    check_cuda(cudaMemcpy(data->leaves[id], values, bytes, cudaMemcpyHostToDevice));
    free(values);
    return data->leaves[id];
}

static Variant prepare(Data *data, bool fused, solder_cuda_order order)
{
    static const solder_cuda_kernel *const tables[] = {fusion_cuda_kernels, fusion_cuda_ops, NULL};
    const solder_cuda_host host = {sizeof host, tables, .locate = locate, .context = data,
                                   .order = order};
    const solder_plan_options options = {sizeof options, .limited = !fused};
    Variant variant = {0};
    solder_planner *planner;
    check(solder_planner_create(&fusion_rules, NULL, &planner, &error));
    check(solder_cuda_plan(planner, data->graph, &options, &host, &variant.plan, &error));
    check(solder_plan_assign_memory(variant.plan, &error));
    check(solder_verify(variant.plan, NULL, NULL, &error));
    check(solder_cuda_prepare(variant.plan, &host, &variant.program, &error));
    solder_planner_destroy(planner);
    return variant;
}

/* One replay goes first, so that the GPU is busy while the others are submitted. */
static float time_replays(solder_cuda_program *program)
{
    cudaEvent_t start, end;
    float milliseconds = 0;
    check_cuda(cudaEventCreate(&start));
    check_cuda(cudaEventCreate(&end));
    check(solder_cuda_submit(program, NULL, &error));
    check_cuda(cudaEventRecord(start, NULL));
    for (int i = 0; i < REPLAYS; i++)
        check(solder_cuda_submit(program, NULL, &error));
    check_cuda(cudaEventRecord(end, NULL));
    check(solder_cuda_wait(program, NULL, &error));
    check_cuda(cudaEventElapsedTime(&milliseconds, start, end));
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return milliseconds * 1000 / REPLAYS;
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void compare_variants(Data *data)
{
    Variant variants[VARIANTS] = {
        prepare(data, false, SOLDER_CUDA_CHAIN), prepare(data, true, SOLDER_CUDA_CHAIN),
        prepare(data, true, SOLDER_CUDA_DEPS), prepare(data, true, SOLDER_CUDA_EARLY)};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < VARIANTS; i++)
            variants[i].microseconds[round] = time_replays(variants[i].program);
    for (Variant *variant = variants; variant < variants + VARIANTS; variant++) {
        qsort(variant->microseconds, ROUNDS, sizeof(float), by_value);
        printf("%zu %.3f ", solder_plan_count(variant->plan), variant->microseconds[ROUNDS / 2]);
        solder_cuda_destroy(variant->program);
        solder_plan_destroy(variant->plan);
    }
    putchar('\n');
}

static void measure(const char *path)
{
    Data data;
    FILE *file = fopen(path, "r");
    need(file, "cannot open a graph");
    check(solder_json_read_graph(file, solder_rules_dialect(&fusion_rules), NULL, &data.graph,
                                 &error));
    fclose(file);
    data.leaves = calloc(solder_graph_count(data.graph), sizeof *data.leaves);
    need(data.leaves, "out of memory");
    compare_variants(&data);
    for (size_t i = 0; i < solder_graph_count(data.graph); i++)
        cudaFree(data.leaves[i]);
    free(data.leaves);
    solder_graph_destroy(data.graph);
}

int main(int argc, char **argv)
{
    check(solder_cuda_probe(&error));
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    return 0;
}
