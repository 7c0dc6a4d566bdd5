/* The module behind `solder run`. It does what any backend would: reorders each graph before it is
 * allocated, and plans each slice that reaches the CPU. */
#include "runtime/preload/run/launch.h"
#include "runtime/preload/run/station.h"

#include <pthread.h>
#include <solder/verify.h>

static Outfit outfit;
static pthread_key_t own_station;

/* ---- Schedulers ---- */

/* A scheduler aborts on more tensors than it was made for, and keeping tensors alive adds some. */
static size_t size_scheduler(size_t asked)
{
    return 2 * asked;
}

static void scheduler_made(ggml_backend_sched_t scheduler, size_t asked)
{
    Station *station = solder_station_open(&outfit, scheduler);
    if (station)
        station->spare_nodes = asked / 2;
}

static void scheduler_freed(ggml_backend_sched_t scheduler)
{
    Station *station = solder_station_of_scheduler(scheduler);
    if (station)
        solder_station_close(station);
}

static void scheduler_watched(ggml_backend_sched_t scheduler, bool has_callback)
{
    Station *station = solder_station_of_scheduler(scheduler);
    if (station)
        station->watched = has_callback;
}

static struct ggml_cgraph *arrange(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph)
{
    Station *station = solder_station_of_scheduler(scheduler);
    return station ? solder_station_arrange(station, graph) : graph;
}

/* ---- Planning ---- */

/* Returns whether some rule had to, and then the plan is gone. */
static bool stand_aside(Station *station, const solder_plan *plan)
{
    bool found = false;
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        if (solder_command_kernel(command) != SOLDER_KERNEL_NODE &&
            !solder_outfit_kernel(&outfit, command))
            solder_outfit_rule(&outfit, command)->lacks_kernel = found = true;
    }
    if (found)
        solder_station_heed_board(station);
    return found;
}

static bool is_sound(const solder_plan *plan)
{
    solder_error error;
    if (solder_verify(plan, NULL, NULL, &error) != SOLDER_OK) {
        board_fault(outfit.board, "the verifier rejected a plan: %s", error.message);
        return false;
    }
    outfit.board->verified++;
    return true;
}

static const solder_plan *plan_with_kernels(Station *station, struct ggml_cgraph *graph)
{
    const solder_plan *plan;
    do
        plan = solder_ggml_plan(station->placed, graph);
    while (plan && !*solder_ggml_attachment(station->placed) && stand_aside(station, plan));

    const solder_error *error = solder_ggml_error(station->placed);
    if (error->status == SOLDER_OK)
        return plan;
    if (outfit.board->unplanned++ == 0)
        outfit.board->first_failure = *error;
    return NULL;
}

/* NULL if the graph is to run as it is. */
static Launch *launch_of(Station *station, struct ggml_cgraph *graph, size_t threads)
{
    const solder_plan *plan = plan_with_kernels(station, graph);
    if (!plan)
        return NULL;
    void **launch = solder_ggml_attachment(station->placed);
    if (*launch && solder_launch_threads(*launch) == threads)
        return *launch;
    solder_launch_destroy(*launch);
    const bool may_run = !outfit.board->verify || is_sound(plan);
    return *launch = may_run ? solder_launch_create(&outfit, plan, threads) : NULL;
}

/* ---- Computing ---- */

static Station *station_for(struct ggml_cgraph *graph)
{
    if (ggml_graph_size(graph) == 0)
        return solder_station_of_slice(graph);
    Station *station = pthread_getspecific(own_station);
    if (!station && (station = solder_station_open(&outfit, NULL)))
        pthread_setspecific(own_station, station);
    return station;
}

static enum ggml_status compute_on_cpu(struct ggml_cgraph *graph, struct ggml_cplan *cplan,
                                       CpuCompute *compute)
{
    Station *station = cplan->use_ref ? NULL : station_for(graph);
    outfit.board->graphs++;
    outfit.board->watched += station && station->watched;
    Launch *launch =
        station && !station->watched ? launch_of(station, graph, (size_t)cplan->n_threads) : NULL;
    return launch ? solder_launch_run(launch, graph, cplan, compute) : compute(graph, cplan);
}

static void close_own_station(void *station)
{
    solder_station_close(station);
}

static bool start(Board *board)
{
    return solder_outfit_load(&outfit, board) &&
           pthread_key_create(&own_station, close_own_station) == 0;
}

const Interceptor solder_interceptor = {
    .start = start,
    .size_scheduler = size_scheduler,
    .scheduler_made = scheduler_made,
    .scheduler_freed = scheduler_freed,
    .scheduler_watched = scheduler_watched,
    .arrange = arrange,
    .compute_on_cpu = compute_on_cpu,
};
