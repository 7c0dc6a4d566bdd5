/* The module behind `solder run`. It has each graph allocated so that its groups can fuse,
 * and plans each slice that reaches the CPU. */
#include "gen/tools/run/plugin/cpu_backend.h"
#include "gen/tools/run/plugin/launch.h"
#include "gen/tools/run/plugin/station.h"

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
        station->capacity = asked;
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

static void scheduler_starts(ggml_backend_sched_t scheduler, struct ggml_cgraph *graph)
{
    Station *station = solder_station_of_scheduler(scheduler);
    if (station && graph)
        solder_arrangement_follow(&station->arrangement, graph);
}

/* ---- Planning ---- */

static bool is_sound(const solder_plan *plan)
{
    solder_error error;
    if (solder_verify(plan, NULL, NULL, &error) != SOLDER_OK) {
        board_fault(outfit.board, "the verifier rejected a plan: %s", error.message);
        return false;
    }
    outfit.board->verified += solder_plan_count(plan) > 0;
    return true;
}

static void note_failure(const solder_error *error)
{
    if (outfit.board->unplanned++ == 0)
        outfit.board->first_failure = *error;
}

static Launch *prepare_launch(Station *station, struct ggml_cgraph *graph, const solder_plan *plan,
                              size_t threads)
{
    if (outfit.board->verify && !is_sound(plan))
        return NULL;
    solder_error error;
    Launch *launch = solder_launch_create(&outfit, plan, threads,
                                          solder_station_knows_readers(station, graph), &error);
    if (!launch)
        note_failure(&error);
    return launch;
}

/* NULL if the graph is to run as it is. Every kernel is prepared before any runs. */
static Launch *launch_of(Station *station, struct ggml_cgraph *graph, size_t threads)
{
    const solder_plan *plan = solder_ggml_plan(station->placed, graph);
    const solder_error *error = solder_ggml_error(station->placed);
    if (error->status != SOLDER_OK) {
        note_failure(error);
        return NULL;
    }
    void **launch = solder_ggml_attachment(station->placed);
    if (!*launch || solder_launch_threads(*launch) != threads) {
        solder_launch_destroy(*launch);
        *launch = prepare_launch(station, graph, plan, threads);
    }
    return *launch;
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
    if (solder_cpu_backend_take_probe(cplan))
        return GGML_STATUS_SUCCESS;
    const bool wants_reference = solder_cpu_backend_wants_reference(cplan);
    Station *station = wants_reference ? NULL : station_for(graph);
    outfit.board->graphs++;
    outfit.board->uncounted += !station && !wants_reference;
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
    if (!solder_outfit_load(&outfit, board))
        return false;
    const char *fault = solder_cpu_backend_check(&outfit.abi);
    if (!fault && pthread_key_create(&own_station, close_own_station) != 0)
        fault = "the process has no thread-local key to spare";
    return !fault || solder_stand_down(board, fault);
}

const Interceptor solder_interceptor = {
    .start = start,
    .size_scheduler = size_scheduler,
    .scheduler_made = scheduler_made,
    .scheduler_freed = scheduler_freed,
    .scheduler_watched = scheduler_watched,
    .arrange = arrange,
    .scheduler_starts = scheduler_starts,
    .compute_on_cpu = compute_on_cpu,
};
