/* The module behind `solder run`. It has each graph allocated so that its groups can fuse,
 * and plans each slice that reaches the CPU or a GPU. */
#include "gen/tools/run/plugin/cpu_backend.h"
#include "gen/tools/run/plugin/gpu/takeover.h"
#include "gen/tools/run/plugin/launch.h"
#include "gen/tools/run/plugin/sched_context.h"
#include "runtime/host/ggml/fusion.h"

#include <pthread.h>

static LoadedRules loaded;
static pthread_key_t thread_context;

/* ---- Schedulers ---- */

/* A scheduler aborts on more tensors than it was made for, and keeping tensors alive adds some. */
static size_t size_scheduler(size_t asked)
{
    return 2 * asked;
}

static void scheduler_made(ggml_backend_sched_t scheduler, size_t asked)
{
    SchedContext *context = solder_context_open(&loaded, scheduler);
    if (context)
        context->capacity = asked;
}

static void scheduler_freed(ggml_backend_sched_t scheduler)
{
    SchedContext *context = solder_context_of_scheduler(scheduler);
    if (context)
        solder_context_close(context);
}

static void scheduler_reserves(ggml_backend_sched_t scheduler)
{
    SchedContext *context = solder_context_of_scheduler(scheduler);
    if (context)
        context->has_reserved = true;
}

static void scheduler_watched(ggml_backend_sched_t scheduler, bool has_callback)
{
    SchedContext *context = solder_context_of_scheduler(scheduler);
    if (context)
        context->watched = has_callback;
}

static struct ggml_cgraph *arrange(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph)
{
    SchedContext *context = solder_context_of_scheduler(scheduler);
    return context ? solder_context_arrange(context, graph) : graph;
}

static void scheduler_starts(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph)
{
    SchedContext *context = solder_context_of_scheduler(scheduler);
    loaded.shared->check.batches++;
    if (context && graph)
        solder_arrangement_follow(&context->arrangement, graph);
}

/* ---- Planning ---- */

static void note_failure(const solder_error *error)
{
    if (loaded.shared->unplanned++ == 0)
        loaded.shared->first_failure = *error;
}

static Launch *prepare_launch(SchedContext *context, struct ggml_cgraph *graph,
                              const solder_plan *plan, size_t threads)
{
    if (!solder_passes_verifier(&loaded, plan))
        return NULL;
    solder_error error;
    Launch *launch = solder_launch_create(&loaded, plan, threads,
                                          solder_context_knows_readers(context, graph), &error);
    if (!launch)
        note_failure(&error);
    return launch;
}

static bool is_worth_planning(SchedContext *context, struct ggml_cgraph *graph)
{
    if (!solder_context_would_skip(context, graph) ||
        solder_has_cached_plan(context->placed, graph))
        return true;
    context->new_graphs++;
    loaded.shared->fleeting++;
    return false;
}

/* NULL if the graph is to run as it is. Every kernel is prepared before any runs. */
static Launch *launch_of(SchedContext *context, struct ggml_cgraph *graph, size_t threads)
{
    if (!is_worth_planning(context, graph))
        return NULL;
    const solder_plan *plan = solder_ggml_plan(context->placed, graph);
    const solder_error *error = solder_ggml_error(context->placed);
    if (error->status != SOLDER_OK) {
        note_failure(error);
        return NULL;
    }
    const uint64_t uses = solder_plan_uses(context->placed);
    if (uses <= 2)
        context->new_graphs = uses == 1 ? context->new_graphs + 1 : 0;
    void **launch = solder_ggml_attachment(context->placed);
    if (!*launch || solder_launch_threads(*launch) != threads) {
        solder_launch_destroy(*launch);
        *launch = prepare_launch(context, graph, plan, threads);
    }
    return *launch;
}

/* ---- Computing ---- */

static SchedContext *context_for(struct ggml_cgraph *graph)
{
    if (ggml_graph_size(graph) == 0)
        return solder_context_of_slice(graph);
    SchedContext *context = pthread_getspecific(thread_context);
    if (!context && (context = solder_context_open(&loaded, NULL)))
        pthread_setspecific(thread_context, context);
    return context;
}

static enum ggml_status compute_on_cpu(struct ggml_cgraph *graph, struct ggml_cplan *cplan,
                                       CpuCompute *compute)
{
    if (solder_cpu_backend_take_probe(cplan))
        return GGML_STATUS_SUCCESS;
    const bool wants_reference = solder_cpu_backend_wants_reference(cplan);
    SchedContext *context = wants_reference ? NULL : context_for(graph);
    loaded.shared->graphs++;
    loaded.shared->check.batches += ggml_graph_size(graph) > 0;
    loaded.shared->uncounted += !context && !wants_reference;
    loaded.shared->watched += context && context->watched;
    Launch *launch = context && !context->watched && !context->is_running
                         ? launch_of(context, graph, (size_t)cplan->n_threads)
                         : NULL;
    if (!launch)
        return compute(graph, cplan);
    context->is_running = true;
    const enum ggml_status status = solder_launch_run(launch, graph, cplan, compute);
    context->is_running = false;
    return status;
}

static enum ggml_status compute_on_backend(ggml_backend_t backend, struct ggml_cgraph *graph,
                                           BackendCompute *compute)
{
    GpuBackend *gpu = solder_backend_find(&loaded, backend);
    if (!gpu)
        return compute(backend, graph);
    loaded.shared->check.batches += ggml_graph_size(graph) > 0;
    return solder_take_over(gpu, graph, compute);
}

static void close_thread_context(void *context)
{
    solder_context_close(context);
}

static bool start(SharedState *shared)
{
    if (!solder_load_rules(&loaded, shared))
        return false;
    const char *fault = solder_cpu_backend_check(&loaded.abi);
    if (!fault && pthread_key_create(&thread_context, close_thread_context) != 0)
        fault = "the process has no thread-local key to spare";
    return !fault || solder_stand_down(shared, fault);
}

const Interceptor solder_interceptor = {
    .start = start,
    .size_scheduler = size_scheduler,
    .scheduler_made = scheduler_made,
    .scheduler_freed = scheduler_freed,
    .scheduler_reserves = scheduler_reserves,
    .scheduler_watched = scheduler_watched,
    .arrange = arrange,
    .scheduler_starts = scheduler_starts,
    .compute_on_cpu = compute_on_cpu,
    .compute_on_backend = compute_on_backend,
    .free_backend = solder_backend_free,
};
