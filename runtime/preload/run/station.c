#include "runtime/preload/run/station.h"

#include "runtime/preload/run/launch.h"
#include "runtime/preload/run/policy.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Station *stations;

/* ---- What the planner asks ---- */

static size_t place_of_slice(const Station *station, const struct ggml_cgraph *slice)
{
    const uintptr_t nodes = (uintptr_t)ggml_graph_nodes((struct ggml_cgraph *)slice);
    return (nodes - station->first_node) / sizeof(struct ggml_tensor *);
}

static int32_t use_count(void *host, const struct ggml_cgraph *slice, int node)
{
    const Station *station = host;
    const Census *census = &station->arrangement.census;
    return census->members.at[census->nodes[place_of_slice(station, slice) + (size_t)node]].uses;
}

static uint64_t uid(void *host, const struct ggml_cgraph *slice)
{
    const Station *station = host;
    return station->first_uid + place_of_slice(station, slice);
}

static bool is_left_to_ggml(void *host, const struct ggml_tensor *node)
{
    const Station *station = host;
    return !solder_has_plain_operands(node) ||
           (!station->outfit->board->force && solder_is_faster_in_ggml(node));
}

/* Until the scheduler has split the graph, only a node that no other backend can take is known to
 * be the CPU's. The CPU is always its last backend. */
static bool may_be_left(void *host, const struct ggml_tensor *node)
{
    ggml_backend_sched_t scheduler = ((const Station *)host)->scheduler;
    for (int i = 0; i + 1 < ggml_backend_sched_get_n_backends(scheduler); i++)
        if (ggml_backend_supports_op(ggml_backend_sched_get_backend(scheduler, i), node))
            return true;
    return is_left_to_ggml(host, node);
}

static void detach(void *host, void *launch)
{
    (void)host;
    solder_launch_destroy(launch);
}

/* ---- Opening and closing ---- */

void solder_station_heed_board(Station *station)
{
    const solder_rules *rules = station->outfit->rules;
    for (size_t i = 0; i < solder_rules_count(rules); i++) {
        const BoardRule *rule = &station->outfit->board->rules[i];
        const char *name = solder_rules_name(rules, i);
        if (!rule->disabled && !rule->lacks_kernel)
            continue;
        solder_ggml_enable(station->placed, name, false);
        if (station->unplaced)
            solder_ggml_enable(station->unplaced, name, false);
    }
}

static bool create_planners(Station *station, solder_error *error)
{
    const solder_rules *rules = station->outfit->rules;
    solder_ggml_options options = {.size = sizeof options,
                                   .host = station,
                                   .limited = station->outfit->board->limited,
                                   .limit = station->outfit->board->limit};
    if (station->scheduler) {
        options.reserved = may_be_left;
        if (solder_ggml_create(rules, &options, &station->unplaced, error) != SOLDER_OK)
            return false;
        options.use_count = use_count;
        options.uid = uid;
    }
    options.reserved = is_left_to_ggml;
    options.detach = detach;
    return solder_ggml_create(rules, &options, &station->placed, error) == SOLDER_OK;
}

static void free_station(Station *station)
{
    solder_arrangement_drop(&station->arrangement);
    solder_ggml_destroy(station->placed);
    solder_ggml_destroy(station->unplaced);
    free(station);
}

Station *solder_station_open(const Outfit *outfit, ggml_backend_sched_t scheduler)
{
    Station *station = malloc(sizeof *station);
    if (!station) {
        board_fault(outfit->board, "out of memory");
        return NULL;
    }
    *station = (Station){.outfit = outfit, .scheduler = scheduler, .first_uid = 1};
    solder_error error;
    if (!create_planners(station, &error)) {
        board_fault(outfit->board, "%s", error.message);
        free_station(station);
        return NULL;
    }
    solder_station_heed_board(station);

    pthread_mutex_lock(&list_lock);
    station->next = stations;
    stations = station;
    pthread_mutex_unlock(&list_lock);
    return station;
}

void solder_station_close(Station *station)
{
    pthread_mutex_lock(&list_lock);
    Station **link = &stations;
    while (*link != station)
        link = &(*link)->next;
    *link = station->next;
    pthread_mutex_unlock(&list_lock);
    free_station(station);
}

/* ---- Finding one ---- */

Station *solder_station_of_scheduler(ggml_backend_sched_t scheduler)
{
    pthread_mutex_lock(&list_lock);
    Station *station = stations;
    while (station && station->scheduler != scheduler)
        station = station->next;
    pthread_mutex_unlock(&list_lock);
    return station;
}

Station *solder_station_of_slice(struct ggml_cgraph *slice)
{
    const uintptr_t nodes = (uintptr_t)ggml_graph_nodes(slice);
    pthread_mutex_lock(&list_lock);
    Station *station = stations;
    while (station && (nodes < station->first_node || nodes >= station->end_node))
        station = station->next;
    pthread_mutex_unlock(&list_lock);
    return station;
}

static void publish_nodes(Station *station, struct ggml_tensor **nodes, int count)
{
    pthread_mutex_lock(&list_lock);
    station->first_node = (uintptr_t)nodes;
    station->end_node = (uintptr_t)nodes + (size_t)count * sizeof *nodes;
    pthread_mutex_unlock(&list_lock);
}

struct ggml_cgraph *solder_station_arrange(Station *station, struct ggml_cgraph *graph)
{
    Arrangement *arrangement = &station->arrangement;
    publish_nodes(station, NULL, 0);
    if (ggml_graph_size(graph) == 0)
        return graph;
    station->first_uid += (uint64_t)arrangement->census.node_count;
    solder_arrangement_renew(arrangement, station->watched ? NULL : station->unplaced, graph,
                             station->spare_nodes);
    if (arrangement->census.complete)
        publish_nodes(station, ggml_graph_nodes(arrangement->graph),
                      arrangement->census.node_count);
    return arrangement->graph;
}
