/* Where graphs are fused: one station for each of the program's schedulers, and one for each thread
 * that computes graphs without. Like a scheduler, a station serves one thread at a time. */
#ifndef GEN_TOOLS_RUN_PLUGIN_STATION_H
#define GEN_TOOLS_RUN_PLUGIN_STATION_H

#include "gen/tools/run/plugin/arrangement.h"
#include "gen/tools/run/plugin/outfit.h"

typedef struct Station {
    struct Station *next;
    const Outfit *outfit;
    solder_ggml *placed; /* plans what reaches the CPU */

    ggml_backend_sched_t scheduler; /* NULL for a thread's station, which has none of the rest */
    solder_ggml *unplaced;          /* plans the arrangement */
    size_t capacity;                /* the tensors that the program made the scheduler for */
    bool watched;                   /* by an eval callback, which may look at any tensor */
    Arrangement arrangement;
    const struct ggml_cgraph *arranging; /* the program's graph, while that lasts */

    /* The arrangement's nodes. Other threads read these, under the lock on the list. */
    uintptr_t first_node, end_node;
} Station;

/* Returns NULL after reporting why. */
Station *solder_station_open(const Outfit *outfit, ggml_backend_sched_t scheduler);
void solder_station_close(Station *station);

/* Both return NULL if there is none. */
Station *solder_station_of_scheduler(ggml_backend_sched_t scheduler);
Station *solder_station_of_slice(struct ggml_cgraph *slice);

/* Returns the graph to allocate, which lasts until the next call. */
struct ggml_cgraph *solder_station_arrange(Station *station, struct ggml_cgraph *graph);

/* False for a graph that may be a slice of another without saying what the rest reads. */
bool solder_station_knows_readers(Station *station, struct ggml_cgraph *graph);

#endif
