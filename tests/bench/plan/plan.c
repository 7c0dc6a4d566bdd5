/* What planning costs on the graphs that are named on the command line. */
#include "bench/common.h"
#include "rules/fusion.h"
#include "tests/bench/plan/by_hand.h"
#include "tests/bench/plan/count.h"
#include "tests/support/allocator.h"

#include <math.h>
#include <solder/json.h>

static solder_graph *load(const char *path, const solder_rules *rules, Ledger *ledger)
{
    const solder_allocator allocator = ledger_allocator(ledger);
    solder_graph *graph;
    solder_error error;
    FILE *file = fopen(path, "r");
    if (!file)
        give_up("cannot open a graph");
    if (solder_json_read_graph(file, rules->dialect, &allocator, &graph, &error) != SOLDER_OK)
        give_up(error.message);
    fclose(file);
    return graph;
}

static size_t count_commands(const solder_rules *rules, const solder_graph *graph)
{
    solder_plan *plan = plan_or_give_up(rules, graph);
    const size_t count = solder_plan_count(plan);
    solder_plan_destroy(plan);
    return count;
}

/* Prints the columns for the common rules, and returns the ratio of their matchers. */
static double measure_common(const char *path)
{
    Ledger ledger = {0};
    solder_graph *graph = load(path, &common_rules, &ledger);
    const double tensors = (double)solder_graph_count(graph);
    if (count_commands(&common_rules, graph) != count_commands(&rules_by_hand, graph))
        give_up("the two matchers disagree");
    const double generated = count_planning(&common_rules, graph, "/common.c");
    const double by_hand = count_planning(&rules_by_hand, graph, "/by_hand.c");
    printf("%-26s %7.0f %9.0f %9.1f %8.1f %6.2f", solder_graph_name(graph), tensors,
           count_planning(&common_rules, graph, NULL) / tensors, generated / tensors,
           by_hand / tensors, by_hand / generated);
    solder_graph_destroy(graph);
    return by_hand / generated;
}

static void measure_library(const char *path)
{
    Ledger ledger = {0};
    solder_graph *graph = load(path, &fusion_rules, &ledger);
    const double tensors = (double)solder_graph_count(graph);
    const size_t loaded = ledger.peak_bytes = ledger.live_bytes;
    const double instructions = count_planning(&fusion_rules, graph, NULL);
    printf(" %12.0f %6.0f %9zu\n", instructions / tensors,
           (double)(ledger.peak_bytes - loaded) / tensors, count_commands(&fusion_rules, graph));
    solder_graph_destroy(graph);
}

int main(int argc, char **argv)
{
    double worst = INFINITY;
    printf("Instructions and peak bytes, per tensor\n");
    printf("%-34s %-35s %s\n", "", " seven common rules", " the whole library");
    printf("%-26s %7s %9s %9s %8s %6s %12s %6s %9s\n", "graph", "tensors", "planning", "matchers",
           "by hand", "ratio", "planning", "bytes", "commands");
    for (int i = 1; i < argc; i++) {
        worst = fmin(worst, measure_common(argv[i]));
        measure_library(argv[i]);
    }
    printf("plan: ratio %.2f\n", worst);
    return 0;
}
