/* For each graph that is named, prints a line with the commands and the microseconds of a replay:
 * unfused in a chain, and then specialized: in a chain, with its deps, and with early launch. Last
 * come the general kernels in a chain. With no graph it only looks for a GPU. */
#include "tests/bench/cuda/gpu.h"

#include <solder/json.h>
#include <stdlib.h>
#include <string.h>

extern const solder_cuda_kernel fusion_cuda_kernels[], fusion_cuda_ops[];

enum { CONTENDERS = 5 };

typedef struct {
    solder_graph *graph;
    void **leaves; /* by tensor */
} Data;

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

static void compare_contenders(Data *data)
{
    static const solder_cuda_kernel *const tables[] = {fusion_cuda_kernels, fusion_cuda_ops, NULL};
    static const solder_cuda_order orders[CONTENDERS] = {SOLDER_CUDA_CHAIN, SOLDER_CUDA_CHAIN,
                                                         SOLDER_CUDA_DEPS, SOLDER_CUDA_EARLY,
                                                         SOLDER_CUDA_CHAIN};
    Contender contenders[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++) {
        const solder_cuda_host host = {
            sizeof host,        tables,
            .locate = locate,   .context = data,
            .order = orders[i], .provider = i + 1 < CONTENDERS ? library_specializer() : NULL};
        contenders[i] = prepare_contender(
            data->graph, &(solder_plan_options){sizeof(solder_plan_options), .limited = i == 0},
            &host);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CONTENDERS; i++)
            contenders[i].microseconds[round] = time_replays(contenders[i].program);
    for (Contender *contender = contenders; contender < contenders + CONTENDERS; contender++) {
        printf("%zu %.3f ", solder_plan_count(contender->plan), median(contender->microseconds));
        destroy_contender(contender);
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
    compare_contenders(&data);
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
