/* What solder_ggml_plan() costs on a real graph, for each way that it can go. */
#include "tests/bench/plan/count.h"
#include "tests/runtime/host/ggml/rebuild.h"

#include <math.h>
#include <solder/ggml.h>
#include <stdio.h>

enum { BUDGET = 60 }; /* instructions a tensor, for a hit */

extern const solder_rules fusion_rules;

static uint64_t given_uid(void *host, const struct ggml_cgraph *graph)
{
    (void)graph;
    return *(const uint64_t *)host;
}

static double count_plan(solder_ggml *fusion, const Rebuilt *rebuilt)
{
    start_counting();
    solder_ggml_plan(fusion, rebuilt->graph);
    const double count = stop_counting(NULL);
    if (solder_ggml_error(fusion)->status != SOLDER_OK)
        give_up(solder_ggml_error(fusion)->message);
    return count;
}

static Rebuilt allocated(const solder_graph *source)
{
    const Rebuilt rebuilt = rebuild_in_ggml(source);
    if (!ggml_gallocr_alloc_graph(rebuilt.allocator, rebuilt.graph))
        give_up("ggml cannot allocate the graph");
    return rebuilt;
}

/* Returns the cost of a hit. */
static double measure(const solder_graph *source)
{
    uint64_t uid = 0;
    const solder_ggml_options options = {.size = sizeof options, .host = &uid, .uid = given_uid};
    solder_ggml *fusion;
    if (solder_ggml_create(&fusion_rules, &options, &fusion, NULL) != SOLDER_OK)
        give_up("out of memory");
    Rebuilt first = allocated(source), second = allocated(source);
    const double tensors = (double)solder_graph_count(source);
    const double miss = count_plan(fusion, &first) / tensors;
    const double moved = count_plan(fusion, &second) / tensors;
    uid = 1;
    const double hit = count_plan(fusion, &second) / tensors;
    const double known = count_plan(fusion, &second) / tensors;
    printf("%-26s %7.0f %7.0f %7.1f %7.1f %7.1f\n", solder_graph_name(source), tensors, miss, moved,
           hit, known);
    solder_ggml_destroy(fusion);
    rebuilt_free(&first);
    rebuilt_free(&second);
    return hit;
}

int main(int argc, char **argv)
{
    double worst = 0;
    printf("Instructions per tensor; the budget for a hit is %d\n", BUDGET);
    printf("%-26s %7s %7s %7s %7s %7s\n", "graph", "tensors", "miss", "moved", "hit", "by uid");
    for (int i = 1; i < argc; i++) {
        solder_graph *source = read_graph_file(argv[i], solder_rules_dialect(&fusion_rules));
        if (!source)
            give_up("cannot read a graph");
        worst = fmax(worst, measure(source));
        solder_graph_destroy(source);
    }
    printf("cache: ratio %.2f\n", BUDGET / worst);
    return 0;
}
