#include "gen/tools/run/plugin/station.h"

#include "gen/tools/run/plugin/launch.h"
#include "gen/tools/run/plugin/policy.h"
#include "runtime/host/ggml/pin.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Station *stations;

/* ---- What the planner asks ---- */

/* No `uid` is offered, though a scheduler's slices have one: ggml reads every tensor afresh on each
 * run, so a program may edit any of them in between. */
static int32_t use_count(void *host, const struct ggml_cgraph *graph, int node)
{
    const Station *station = host;
    if (station->scheduler && !station->arrangement.counts_hold)
        return USES_UNKNOWN;
    return solder_abi_use_count(&station->outfit->abi,
                                station->arranging ? station->arranging : graph,
                                ggml_graph_node((struct ggml_cgraph *)graph, node));
}

static bool is_left_to_ggml(void *host, const struct ggml_tensor *node)
{
    const Station *station = host;
    return !solder_has_plain_operands(node) ||
           (!station->outfit->board->force && solder_is_faster_in_ggml(node));
}

bool solder_station_knows_readers(Station *station, struct ggml_cgraph *graph)
{
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);
        if (use_count(station, graph, i) < 0 && !solder_is_pin(node) && node->op != GGML_OP_NONE)
            return false;
    }
    return true;
}

static void detach(void *host, void *launch)
{
    (void)host;
    solder_launch_destroy(launch);
}

/* ---- Opening and closing ---- */

static void disable_rules(Station *station)
{
    const solder_rules *rules = station->outfit->rules;
    for (size_t i = 0; i < solder_rules_count(rules); i++) {
        const BoardRule *rule = &station->outfit->board->rules[i];
        const char *name = solder_rules_name(rules, i);
        if (!rule->disabled)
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
                                   .use_count = use_count,
                                   .reserved = is_left_to_ggml,
                                   .limited = station->outfit->board->limited,
                                   .limit = station->outfit->board->limit,
                                   .provider = &station->outfit->users};
    if (station->scheduler &&
        solder_ggml_create(rules, &options, &station->unplaced, error) != SOLDER_OK)
        return false;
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
    *station = (Station){.outfit = outfit, .scheduler = scheduler};
    solder_error error;
    if (!create_planners(station, &error)) {
        board_fault(outfit->board, "%s", error.message);
        free_station(station);
        return NULL;
    }
    disable_rules(station);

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
    const Arranger arranger = {&station->outfit->abi, station->watched ? NULL : station->unplaced,
                               station->scheduler, station->capacity};
    station->arranging = graph;
    solder_arrangement_renew(arrangement, &arranger, graph);
    station->arranging = NULL;
    publish_nodes(station, ggml_graph_nodes(arrangement->graph),
                  ggml_graph_n_nodes(arrangement->graph));
    return arrangement->graph;
}
