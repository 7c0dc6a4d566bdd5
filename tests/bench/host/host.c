/* What a backend pays for Metal's patterns, before allocation and after, and the barriers that are
 * left. Only Solder's calls are counted. */
#include "bench/metal.h"
#include "tests/bench/plan/count.h"
#include "tests/runtime/host/ggml/rebuild.h"

#include <solder/ggml.h>
#include <stdio.h>

/* Instructions a node of the hand-written matcher in ggml 1.0's Metal backend, for any graph. */
enum { BY_HAND = 2650 };

typedef struct {
    double before, after;
} Cost;

typedef struct {
    double nodes;
    Cost first, again;
    size_t commands, barriers, barriers_in_graph_order;
} Totals;

bool same_metal_buffer(void *host, const struct ggml_tensor *a, const struct ggml_tensor *b)
{
    (void)host;
    return a->buffer == b->buffer;
}

bool use_mma(void *host, const struct ggml_tensor *product)
{
    (void)host;
    return product->ne[1] > 1 && product->ne[1] <= 8;
}

static solder_ggml *open_fusion(solder_ggml_order order)
{
    const solder_ggml_options options = {.size = sizeof options, .order = order};
    solder_ggml *fusion;
    solder_error error;
    if (solder_ggml_create(&metal_rules, &options, &fusion, &error) != SOLDER_OK)
        give_up(error.message);
    return fusion;
}

static void check(const solder_ggml *fusion)
{
    if (solder_ggml_error(fusion)->status != SOLDER_OK)
        give_up(solder_ggml_error(fusion)->message);
}

/* `cost` may be NULL. */
static const solder_plan *pass_through(solder_ggml *fusion, const Rebuilt *rebuilt, Cost *cost)
{
    if (cost)
        start_counting();
    solder_ggml_reorder(fusion, rebuilt->graph);
    if (cost)
        cost->before += stop_counting(NULL);
    check(fusion);

    struct ggml_context *pins;
    if (!ggml_gallocr_alloc_graph(rebuilt->allocator,
                                  solder_ggml_pin(fusion, rebuilt->graph, &pins)))
        give_up("ggml cannot allocate the graph");
    ggml_free(pins);

    if (cost)
        start_counting();
    const solder_plan *plan = solder_ggml_plan(fusion, rebuilt->graph);
    if (cost)
        cost->after += stop_counting(NULL);
    check(fusion);
    return plan;
}

static size_t count_barriers(const solder_plan *plan)
{
    size_t barriers = 0;
    for (size_t i = 0, since = 0; i < solder_plan_count(plan); i++)
        barriers += solder_command_needs_barrier(solder_plan_at(plan, i), &since);
    return barriers;
}

static void measure(const solder_graph *source, Totals *totals)
{
    solder_ggml *fusion = open_fusion(SOLDER_GGML_CONCURRENT);
    Rebuilt rebuilt = rebuild_in_ggml(source);
    totals->nodes += ggml_graph_n_nodes(rebuilt.graph);
    pass_through(fusion, &rebuilt, &totals->first);
    rebuild_in_place(&rebuilt, source);
    const solder_plan *plan = pass_through(fusion, &rebuilt, &totals->again);
    totals->commands += solder_plan_count(plan);
    totals->barriers += count_barriers(plan);
    solder_ggml_destroy(fusion);
    rebuilt_free(&rebuilt);

    fusion = open_fusion(SOLDER_GGML_UNCHANGED);
    rebuilt = rebuild_in_ggml(source);
    totals->barriers_in_graph_order += count_barriers(pass_through(fusion, &rebuilt, NULL));
    solder_ggml_destroy(fusion);
    rebuilt_free(&rebuilt);
}

static void print_cost(const char *label, double before, double after, double nodes)
{
    printf("%-34s %7.0f %7.0f %7.0f\n", label, before / nodes, after / nodes,
           (before + after) / nodes);
}

int main(int argc, char **argv)
{
    Totals all = {0};
    for (int i = 1; i < argc; i++) {
        solder_graph *source = read_graph_file(argv[i], &metal_dialect);
        if (!source)
            give_up("cannot read a graph");
        measure(source, &all);
        solder_graph_destroy(source);
    }
    printf("%-34s %7s %7s %7s\n", "Instructions a node", "before", "after", "in all");
    print_cost("a new structure", all.first.before, all.first.after, all.nodes);
    print_cost("a known one, at new sizes", all.again.before, all.first.after, all.nodes);
    print_cost("an equal graph, built again", all.again.before, all.again.after, all.nodes);
    printf("%zu commands need %zu barriers, and %zu in the graph's order\n", all.commands,
           all.barriers, all.barriers_in_graph_order);
    printf("host: ratio %.2f\n", BY_HAND * all.nodes / (all.first.before + all.first.after));
    return 0;
}
