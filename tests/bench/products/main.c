/* products [WIDTH KV_WIDTH HIDDEN]: times the generated products of a layer, by default llama-8b's,
 * for one token, beside the same nodes in ggml's CUDA backend. */
#include "tests/bench/cuda/gpu.h"
#include "tests/bench/products/layer.h"

#include <math.h>
#include <solder/ggml.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMPARED = 256 };

typedef struct {
    float stock, tuned, portable; /* microseconds */
} Times;

static void *locate(void *graph, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, id, &info);
    return ((struct ggml_tensor *)info.host)->data;
}

static Contender prepare(solder_graph *graph, const Chain *chain, bool portable)
{
    const solder_cuda_host host = {sizeof host, .locate = locate, .context = graph,
                                   .provider = library_specializer()};
    setenv("SOLDER_PORTABLE", portable ? "1" : "", true);
    const Contender contender = prepare_contender(
        graph, &(solder_plan_options){sizeof(solder_plan_options), .placed = true}, &host);
    need(solder_plan_count(contender.plan) == (size_t)chain->copies + (chain->shared_input != NULL),
         "a piece is not one command");
    return contender;
}

/* Timed as time_replays() does. By its third run, ggml replays a CUDA graph too. */
static float time_stock(ggml_backend_t backend, const Chain *chain)
{
    ggml_backend_graph_compute(backend, chain->graph);
    const int64_t start = ggml_time_us();
    for (int i = 0; i < REPLAYS; i++)
        need(ggml_backend_graph_compute_async(backend, chain->graph) == GGML_STATUS_SUCCESS,
             "ggml failed");
    ggml_backend_synchronize(backend);
    return (float)(ggml_time_us() - start) / REPLAYS;
}

static void check_agreement(ggml_backend_t backend, const Chain *chain, const Contender *contender)
{
    float theirs[COMPARED], ours[COMPARED], error_sum = 0, sum = 0;
    ggml_backend_graph_compute(backend, chain->graph);
    ggml_backend_tensor_get(chain->first_result, theirs, 0, sizeof theirs);
    ggml_backend_tensor_memset(chain->first_result, 0, 0, sizeof theirs);
    time_replays(contender->program);
    ggml_backend_tensor_get(chain->first_result, ours, 0, sizeof ours);
    for (int i = 0; i < COMPARED; i++) {
        error_sum += fabsf(ours[i] - theirs[i]);
        sum += fabsf(theirs[i]);
    }
    need(error_sum < 0.03F * sum, "the results differ from ggml's");
}

static Times time_chain(ggml_backend_t backend, const Chain *chain)
{
    solder_ggml *fusion;
    solder_graph *graph;
    check(solder_ggml_create(&fusion_rules, NULL, &fusion, &error));
    check(solder_ggml_describe(fusion, chain->graph, "products", &graph));
    Contender tuned = prepare(graph, chain, false), portable = prepare(graph, chain, true);
    float stock[ROUNDS];
    check_agreement(backend, chain, &tuned);
    check_agreement(backend, chain, &portable);
    for (int round = 0; round < ROUNDS; round++) {
        stock[round] = time_stock(backend, chain);
        tuned.microseconds[round] = time_replays(tuned.program);
        portable.microseconds[round] = time_replays(portable.program);
    }
    destroy_contender(&tuned);
    destroy_contender(&portable);
    solder_graph_destroy(graph);
    solder_ggml_destroy(fusion);
    const float copies = (float)chain->copies;
    return (Times){median(stock) / copies, median(tuned.microseconds) / copies,
                   median(portable.microseconds) / copies};
}

/* Bytes that are read or written in a microsecond. */
static double copy_bandwidth(void)
{
    const size_t bytes = (size_t)1 << 30;
    char *memory;
    float microseconds[ROUNDS];
    check_cuda(cudaMalloc((void **)&memory, 2 * bytes));
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t start = ggml_time_us();
        for (int i = 0; i < REPLAYS; i++)
            check_cuda(
                cudaMemcpyAsync(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice, NULL));
        check_cuda(cudaDeviceSynchronize());
        microseconds[round] = (float)(ggml_time_us() - start) / REPLAYS;
    }
    cudaFree(memory);
    return 2.0 * (double)bytes / median(microseconds);
}

static double print_row(ggml_backend_t backend, LayerShape shape, Piece piece, enum ggml_type type,
                        double bandwidth)
{
    Chain chain = build_chain(backend, shape, piece, type);
    const Times t = time_chain(backend, &chain);
    const double bytes = (double)chain.bytes;
    printf("%-16s%6s%7.1f%9.2f%9.2f%7.2f%8.0f%%%10.2f%7.2f\n", PIECE_NAMES[piece],
           ggml_type_name(type), bytes / 1e6, t.stock, t.tuned, t.stock / t.tuned,
           100 * bytes / t.tuned / bandwidth, t.portable, t.stock / t.portable);
    fflush(stdout);
    destroy_chain(&chain);
    return t.stock / t.tuned;
}

int main(int argc, char **argv)
{
    const LayerShape shape = layer_shape(argc == 4 ? argv + 1 : NULL);
    ggml_time_init();
    log_only_errors();
    ggml_backend_load_all();
    ggml_backend_dev_t device =
        solder_cuda_probe(&error) == SOLDER_OK ? ggml_backend_dev_by_name("CUDA0") : NULL;
    if (!device) {
        printf("products: skipped, since %s\n",
               error.status == SOLDER_OK ? "this ggml has no CUDA backend" : error.message);
        return 0;
    }
    ggml_backend_t backend = ggml_backend_dev_init(device, NULL);
    const double bandwidth = copy_bandwidth();
    double worst = INFINITY;
    printf("%s, which copies %.2f TB/s; ggml %s; microseconds\n\n",
           ggml_backend_dev_description(device), bandwidth / 1e6, ggml_version());
    printf("%-16s%6s%7s%9s%9s%7s%9s%10s%7s\n", "piece", "type", "MB", "ggml", "solder", "ratio",
           "of copy", "portable", "ratio");
    for (int piece = 0; piece < PIECE_COUNT; piece++) {
        worst = fmin(worst, print_row(backend, shape, (Piece)piece, GGML_TYPE_Q4_K, bandwidth));
        worst = fmin(worst, print_row(backend, shape, (Piece)piece, GGML_TYPE_Q6_K, bandwidth));
    }
    printf("products: ratio %.2f\n", worst);
    ggml_backend_free(backend);
    return 0;
}
