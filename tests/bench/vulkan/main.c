/* vulkan [WIDTH KV_WIDTH HIDDEN [MULTIPROCESSORS]...]: times the pieces of a layer, by default
 * llama-8b's, for one token, beside the same nodes in ggml's Vulkan backend. Each further number
 * adds a column, for kernels that are cut as if the GPU had so many multiprocessors. */
#include "gen/tools/compile/plugin/vulkan/compiler.h"
#include "tests/bench/gpu/common.h"
#include "tests/bench/products/layer.h"

#include <ggml-vulkan.h>
#include <math.h>
#include <solder/ggml.h>
#include <solder/memory.h>
#include <solder/verify.h>
#include <solder/vulkan.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COMPARED = 256,
    MOST_COLUMNS = 8,
    MOST_BUFFERS = 16,
    COPIED_BYTES = 1 << 24,
    LONG_RUN = 50000 /* microseconds */
};

/* One way to cut the kernels. */
typedef struct {
    solder_vulkan_limits limits;
    const solder_provider *provider;
    solder_plan *plan;
    solder_vulkan_program *program;
    float microseconds[ROUNDS];
    double log_sum, worst; /* of the ratios */
} Column;

/* ggml cuts a chain's memory into buffers of at most 1 GiB. Each has a copy on Solder's device. */
typedef struct {
    ggml_backend_buffer_t buffer;
    char *copy;
} Twin;

typedef struct {
    ggml_backend_t backend;
    solder_vulkan_device *device;
    Column columns[MOST_COLUMNS];
    int column_count, row_count, replays;

    /* Of the current row. */
    Chain chain;
    solder_graph *graph;
    Twin twins[MOST_BUFFERS];
} Bench;

static char *twin_of(Bench *b, const struct ggml_tensor *tensor)
{
    Twin *twin = b->twins;
    while (twin->buffer && twin->buffer != tensor->buffer)
        need(++twin < b->twins + MOST_BUFFERS, "ggml took too many buffers");
    if (!twin->buffer)
        *twin = (Twin){tensor->buffer,
                       solder_vulkan_allocate(
                           b->device, ggml_backend_buffer_get_size(tensor->buffer), &error)};
    need(twin->copy, error.message);
    return twin->copy + ((char *)tensor->data - (char *)ggml_backend_buffer_get_base(twin->buffer));
}

static void *locate(void *context, solder_id id)
{
    Bench *b = context;
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(b->graph, id, &info);
    return twin_of(b, info.host);
}

static void copy_leaves(Bench *b)
{
    char *room = malloc(COPIED_BYTES);
    need(room, "out of memory");
    for (struct ggml_tensor *t = ggml_get_first_tensor(b->chain.context); t;
         t = ggml_get_next_tensor(b->chain.context, t))
        for (size_t at = 0; t->op == GGML_OP_NONE && at < ggml_nbytes(t); at += COPIED_BYTES) {
            const size_t left = ggml_nbytes(t) - at,
                         bytes = left < COPIED_BYTES ? left : COPIED_BYTES;
            ggml_backend_tensor_get(t, room, at, bytes);
            check(solder_vulkan_write(b->device, twin_of(b, t) + at, room, bytes, &error));
        }
    free(room);
}

static void prepare(Bench *b, Column *column)
{
    const solder_plan_options options = {sizeof options, .placed = true,
                                         .provider = column->provider};
    const solder_vulkan_host host = {sizeof host, column->provider, locate, .context = b};
    solder_planner *planner;
    check(solder_planner_create(&fusion_rules, NULL, &planner, &error));
    check(solder_planner_plan(planner, b->graph, &options, &column->plan, &error));
    check(solder_plan_assign_memory(column->plan, &error));
    check(solder_verify(column->plan, NULL, NULL, &error));
    check(solder_vulkan_prepare(b->device, column->plan, &host, &column->program, &error));
    solder_planner_destroy(planner);
}

/* Both sides go by the host's clock, from the first submission to the end of the last run. */
static float time_solder(const Bench *b, solder_vulkan_program *program)
{
    const int64_t start = ggml_time_us();
    for (int i = 0; i < b->replays; i++)
        check(solder_vulkan_submit(program, &error));
    check(solder_vulkan_wait(program, &error));
    return (float)(ggml_time_us() - start) / (float)b->replays;
}

static float time_stock(const Bench *b)
{
    const int64_t start = ggml_time_us();
    for (int i = 0; i < b->replays; i++)
        need(ggml_backend_graph_compute_async(b->backend, b->chain.graph) == GGML_STATUS_SUCCESS,
             "ggml failed");
    ggml_backend_synchronize(b->backend);
    return (float)(ggml_time_us() - start) / (float)b->replays;
}

static void check_agreement(Bench *b, const Column *column)
{
    float theirs[COMPARED], ours[COMPARED] = {0}, error_sum = 0, sum = 0;
    char *result = twin_of(b, b->chain.first_result);
    ggml_backend_graph_compute(b->backend, b->chain.graph);
    ggml_backend_tensor_get(b->chain.first_result, theirs, 0, sizeof theirs);
    check(solder_vulkan_write(b->device, result, ours, sizeof ours, &error));
    check(solder_vulkan_submit(column->program, &error));
    check(solder_vulkan_read(b->device, result, ours, sizeof ours, &error));
    for (int i = 0; i < COMPARED; i++) {
        error_sum += fabsf(ours[i] - theirs[i]);
        sum += fabsf(theirs[i]);
    }
    need(error_sum < 0.03F * sum, "the results differ from ggml's");
}

static void print_row(Bench *b, const char *name, const char *type, Chain chain)
{
    solder_ggml *fusion;
    float stock[ROUNDS];
    b->chain = chain;
    check(solder_ggml_create(&fusion_rules, NULL, &fusion, &error));
    check(solder_ggml_describe(fusion, chain.graph, name, &b->graph));
    copy_leaves(b);
    for (Column *column = b->columns; column < b->columns + b->column_count; column++) {
        prepare(b, column);
        check_agreement(b, column);
    }
    b->replays = 1;
    b->replays = time_stock(b) < LONG_RUN ? REPLAYS : 1;
    for (int round = 0; round < ROUNDS; round++) {
        stock[round] = time_stock(b);
        for (Column *column = b->columns; column < b->columns + b->column_count; column++)
            column->microseconds[round] = time_solder(b, column->program);
    }
    printf("%-20s%5s%7.1f%9.2f", name, type, (double)chain.bytes / 1e6,
           median(stock) / (float)chain.copies);
    for (Column *column = b->columns; column < b->columns + b->column_count; column++) {
        const double ratio = median(stock) / median(column->microseconds);
        printf("%9.2f%6.2f", median(column->microseconds) / (float)chain.copies, ratio);
        column->log_sum += log(ratio);
        column->worst = fmin(column->worst, ratio);
        solder_vulkan_destroy(column->program);
        solder_plan_destroy(column->plan);
    }
    puts("");
    fflush(stdout);
    b->row_count++;
    for (Twin *twin = b->twins; twin < b->twins + MOST_BUFFERS && twin->buffer; twin++) {
        solder_vulkan_free(b->device, twin->copy);
        *twin = (Twin){0};
    }
    solder_graph_destroy(b->graph);
    solder_ggml_destroy(fusion);
    destroy_chain(&b->chain);
}

static void print_table(Bench *b, LayerShape shape)
{
    static const enum ggml_type types[] = {GGML_TYPE_Q4_K, GGML_TYPE_Q6_K};
    printf("%s, with %u multiprocessors; ggml %s; microseconds\n\n", solder_vulkan_name(b->device),
           b->columns[0].limits.multiprocessors, ggml_version());
    printf("%-20s%5s%7s%9s%9s%6s", "piece", "type", "MB", "ggml", "solder", "ratio");
    for (int i = 1; i < b->column_count; i++)
        printf("   as %-4u%5s", b->columns[i].limits.multiprocessors, "ratio");
    puts("");
    for (int piece = 0; piece < PIECE_COUNT; piece++)
        for (size_t i = 0; i < sizeof types / sizeof *types; i++)
            if (piece == PIECE_QKV)
                print_row(b, "norm, qkv, rope, kv", ggml_type_name(types[i]),
                          build_attention_chain(b->backend, shape, types[i]));
            else
                print_row(b, PIECE_NAMES[piece], ggml_type_name(types[i]),
                          build_chain(b->backend, shape, (Piece)piece, types[i]));
    printf("%-41s", "geometric mean");
    for (int i = 0; i < b->column_count; i++)
        printf("%15.2f", exp(b->columns[i].log_sum / b->row_count));
    printf("\nvulkan: ratio %.2f\n", b->columns[0].worst);
}

/* Both sides must be on one GPU, so Solder takes the one that ggml names. */
static bool open_devices(Bench *b)
{
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    if (solder_vulkan_open(NULL, &b->device, &error) != SOLDER_OK ||
        ggml_backend_vk_get_device_count() == 0) {
        printf("vulkan: skipped, since %s\n", b->device ? "ggml finds no GPU" : error.message);
        return false;
    }
    ggml_backend_vk_get_device_description(0, name, sizeof name);
    solder_vulkan_close(b->device);
    check(solder_vulkan_open(&(solder_vulkan_options){sizeof(solder_vulkan_options), .name = name},
                             &b->device, &error));
    b->backend = ggml_backend_vk_init(0);
    need(b->backend, "ggml cannot open the GPU");
    return true;
}

int main(int argc, char **argv)
{
    static Arena arena = {.exhausted = abort};
    static Bench b;
    need(argc == 1 || (argc >= 4 && argc < 4 + MOST_COLUMNS),
         "usage: vulkan [WIDTH KV_WIDTH HIDDEN [MULTIPROCESSORS]...]");
    ggml_time_init();
    log_only_errors();
    if (!open_devices(&b))
        return 0;
    const KernelList *kernels = library_kernels(&arena);
    b.column_count = argc > 4 ? argc - 3 : 1;
    for (int i = 0; i < b.column_count; i++) {
        Column *column = &b.columns[i];
        *column = (Column){*solder_vulkan_limits_of(b.device), .worst = INFINITY};
        if (i > 0)
            column->limits.multiprocessors = (uint32_t)strtoul(argv[3 + i], NULL, 10);
        column->provider = solder_vulkan_specializer(&arena, kernels, &column->limits);
    }
    print_table(&b, layer_shape(argc > 1 ? argv + 1 : NULL));
    solder_vulkan_close(b.device);
    ggml_backend_free(b.backend);
    return 0;
}
