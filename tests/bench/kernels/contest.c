#include "tests/bench/kernels/contest.h"

#include "rules/fusion.h"

#include <ggml-alloc.h>
#include <ggml-cpu.h>
#include <math.h>
#include <solder/ggml.h>
#include <solder/memory.h>
#include <solder/sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static solder_error error;

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "kernels: %s\n", otherwise);
    exit(1);
}

static void succeed(solder_status status)
{
    require(status == SOLDER_OK, error.message);
}

/* One thread is timed by its own clock, which stops while other programs have the core. */
static double now(int threads)
{
    struct timespec time;
    clock_gettime(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The best of several batches, each long enough for the clock, since noise only ever adds. */
static double seconds_of(void (*run)(void *context), void *context, int threads)
{
    const double deadline = now(threads) + 0.01;
    double best = INFINITY;
    for (int batch = 0, size = 1; batch < 3 || now(threads) < deadline; batch++) {
        const double start = now(threads);
        for (int i = 0; i < size; i++)
            run(context);
        const double elapsed = now(threads) - start;
        best = fmin(best, elapsed / size);
        size *= elapsed < 1e-4 ? 2 : 1;
    }
    return best;
}

static solder_sched *new_sched(int threads)
{
    const solder_sched_options options = {.size = sizeof options, .threads = (size_t)threads};
    solder_sched *sched = NULL;
    succeed(solder_sched_create(&options, &sched, &error));
    return sched;
}

/* ---- ggml, with its own allocator, so that intermediates share memory as they do in a model ----
 */

typedef struct {
    struct ggml_cgraph *graph;
    struct ggml_cplan plan;
} Stock;

static void run_stock(void *context)
{
    Stock *stock = context;
    require(ggml_graph_compute(stock->graph, &stock->plan) == GGML_STATUS_SUCCESS, "ggml failed");
}

static double time_ggml(struct ggml_cgraph *graph, int threads)
{
    struct ggml_threadpool_params params = ggml_threadpool_params_default(threads);
    struct ggml_threadpool *pool = ggml_threadpool_new(&params);
    Stock stock = {graph, ggml_graph_plan(graph, threads, pool)};
    stock.plan.work_data = malloc(stock.plan.work_size + 1);
    const double seconds = seconds_of(run_stock, &stock, threads);
    free(stock.plan.work_data);
    ggml_threadpool_free(pool);
    return seconds;
}

/* ---- Solder, on the same leaves ---- */

static struct ggml_tensor *host_tensor(const solder_graph *graph, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, id, &info);
    return info.host;
}

static void *locate(void *graph, solder_id id)
{
    return host_tensor(graph, id)->data;
}

static void run_program(void *program)
{
    succeed(solder_program_run(program, &error));
}

/* Returns the bytes of all the bindings. */
static double check_outputs(const solder_plan *plan, const solder_program *program)
{
    const solder_command *command = solder_plan_at(plan, 0);
    double bytes = 0;
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        const solder_id id = solder_binding_tensor(binding);
        const struct ggml_tensor *tensor = host_tensor(solder_plan_graph(plan), id);
        const float *theirs = tensor->data, *ours = solder_program_data(program, id);
        const int64_t count = ggml_nelements(tensor);
        for (int64_t k = 0; solder_binding_access(binding) == SOLDER_WRITE && k < count; k++)
            require(fabsf(ours[k] - theirs[k]) <= 1e-4F * (1 + fabsf(theirs[k])), "results differ");
        bytes += (double)ggml_nbytes(tensor);
    }
    return bytes;
}

static void time_plan(solder_plan *plan, solder_graph *graph, int threads, Result *result)
{
    solder_host host = {
        .size = sizeof host, .kernels = fusion_cpu_kernels, .locate = locate, .context = graph};
    while (host.kernels[host.kernel_count].name)
        host.kernel_count++;
    solder_sched *sched = new_sched(threads);
    solder_program *program = NULL;
    require(solder_plan_count(plan) == 1, "no one rule covers this case");
    succeed(solder_plan_assign_memory(plan, &error));
    succeed(solder_program_prepare(sched, plan, &host, &program, &error));
    result->solder = fmin(result->solder, seconds_of(run_program, program, threads));
    result->bytes = check_outputs(plan, program);
    solder_program_destroy(program);
    solder_sched_destroy(sched);
}

static void time_solder(struct ggml_cgraph *cgraph, int threads, Result *result)
{
    solder_ggml *fusion = NULL;
    solder_graph *graph = NULL;
    solder_planner *planner = NULL;
    solder_plan *plan = NULL;
    succeed(solder_ggml_create(&fusion_rules, NULL, &fusion, &error));
    succeed(solder_ggml_describe(fusion, cgraph, "bench", &graph));
    succeed(solder_planner_create(&fusion_rules, NULL, &planner, &error));
    succeed(solder_planner_plan(planner, graph, NULL, &plan, &error));
    time_plan(plan, graph, threads, result);
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    solder_ggml_destroy(fusion);
}

/* ---- Both ---- */

static void fill_leaves(struct ggml_context *leaves)
{
    uint32_t random = 1;
    for (struct ggml_tensor *t = ggml_get_first_tensor(leaves); t;
         t = ggml_get_next_tensor(leaves, t))
        for (int64_t i = 0, count = ggml_nelements(t); i < count; i++) {
            random = random * 1664525U + 1013904223U;
            if (t->type == GGML_TYPE_I32)
                ((int32_t *)t->data)[i] = (int32_t)(random >> 28);
            else
                ((float *)t->data)[i] = (float)(random >> 8) * 0x1p-22F - 2;
        }
}

/* Where threads only slow ggml down, as on a busy machine, that is no merit of Solder's. */
static Result take_turns(struct ggml_cgraph *graph, int threads)
{
    Result result = {.ggml = INFINITY, .solder = INFINITY};
    for (int turn = 0; turn == 0 || (turn < 5 && result.ggml < 0.01); turn++) {
        result.ggml = fmin(result.ggml, time_ggml(graph, 1));
        if (threads > 1)
            result.ggml = fmin(result.ggml, time_ggml(graph, threads));
        time_solder(graph, threads, &result);
    }
    return result;
}

Result run_contest(const Case *contest, int64_t rows, int threads)
{
    const struct ggml_init_params params = {.mem_size = 1 << 20, .no_alloc = true};
    const Sketch sketch = {ggml_init(params), ggml_init(params), rows, contest->width};
    struct ggml_cgraph *graph = ggml_new_graph(sketch.nodes);
    struct ggml_tensor *last = contest->build(&sketch);
    ggml_set_output(last);
    ggml_build_forward_expand(graph, last);

    ggml_backend_buffer_type_t cpu = ggml_backend_cpu_buffer_type();
    ggml_backend_buffer_t leaves = ggml_backend_alloc_ctx_tensors_from_buft(sketch.leaves, cpu);
    ggml_gallocr_t allocator = ggml_gallocr_new(cpu);
    require(leaves && ggml_gallocr_alloc_graph(allocator, graph), "out of memory");
    fill_leaves(sketch.leaves);

    const Result result = take_turns(graph, threads);
    ggml_gallocr_free(allocator);
    ggml_backend_buffer_free(leaves);
    ggml_free(sketch.nodes);
    ggml_free(sketch.leaves);
    return result;
}

enum { COPY_BYTES = 128 << 20 };

typedef struct {
    solder_sched *sched;
    char *from, *to;
} Copy;

static int copy_block(void *context, size_t block, size_t blocks, size_t worker)
{
    const Copy *copy = context;
    const size_t share = COPY_BYTES / blocks;
    (void)worker;
    memcpy(copy->to + block * share, copy->from + block * share, share);
    return 0;
}

static void run_copy(void *context)
{
    Copy *copy = context;
    const solder_task task = {.size = sizeof task,
                              .run = copy_block,
                              .context = copy,
                              .blocks = solder_sched_threads(copy->sched)};
    succeed(solder_sched_submit(copy->sched, &task, NULL, &error));
    succeed(solder_sched_wait(copy->sched, &error));
}

double copy_bandwidth(int threads)
{
    Copy copy = {new_sched(threads), malloc(COPY_BYTES), malloc(COPY_BYTES)};
    require(copy.from && copy.to, "out of memory");
    memset(copy.from, 1, COPY_BYTES);
    const double seconds = seconds_of(run_copy, &copy, threads);
    free(copy.from);
    free(copy.to);
    solder_sched_destroy(copy.sched);
    return 2.0 * COPY_BYTES / seconds;
}
