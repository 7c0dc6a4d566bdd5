/* Whether planning and verifying cost the same per tensor on a large graph as on a small one. */
#include "rules/fusion.h"
#include "tests/bench/plan/count.h"
#include "tests/bench/scale/shapes.h"
#include "tests/support/allocator.h"

#include <math.h>
#include <solder/tables.h>
#include <solder/verify.h>
#include <stdio.h>

enum { SMALL = 10000, LARGE = 1000000, IDLE_RULES = 1000 };
enum { PLAN_INSTRUCTIONS, PLAN_BYTES, VERIFY_INSTRUCTIONS, VERIFY_BYTES, FIGURES };

#define ALLOWED_GROWTH 2.0

static solder_graph *build(const Shape *shape, solder_id tensors, Ledger *ledger)
{
    const solder_allocator allocator = ledger_allocator(ledger);
    solder_graph *graph = solder_graph_create(fusion_rules.dialect, shape->name, 0, &allocator);
    if (!graph)
        give_up("out of memory");
    shape->build(graph, tensors);
    return graph;
}

static void measure(const Shape *shape, solder_id tensors, double *figures)
{
    Ledger ledger = {0};
    solder_error error;
    solder_graph *graph = build(shape, tensors, &ledger);
    size_t held = ledger.peak_bytes = ledger.live_bytes;
    figures[PLAN_INSTRUCTIONS] = count_planning(&fusion_rules, graph, NULL);
    figures[PLAN_BYTES] = (double)(ledger.peak_bytes - held);

    solder_plan *plan = plan_or_give_up(&fusion_rules, graph);
    held = ledger.peak_bytes = ledger.live_bytes;
    start_counting();
    if (solder_verify(plan, NULL, NULL, &error) != SOLDER_OK)
        give_up(error.message);
    figures[VERIFY_INSTRUCTIONS] = stop_counting(NULL);
    figures[VERIFY_BYTES] = (double)(ledger.peak_bytes - held);

    for (int i = 0; i < FIGURES; i++)
        figures[i] /= (double)solder_graph_count(graph);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}

/* Returns the worst growth of the four figures. */
static double compare_sizes(const Shape *shape)
{
    double small[FIGURES];
    double large[FIGURES];
    double growth = 0;
    measure(shape, SMALL, small);
    measure(shape, LARGE, large);
    printf("%-14s", shape->name);
    for (int i = 0; i < FIGURES; i++) {
        printf("   %6.0f %6.0f", small[i], large[i]);
        growth = fmax(growth, large[i] / small[i]);
    }
    printf("   %6.2f\n", growth);
    fflush(stdout);
    return growth;
}

static void measure_idle_rules(void)
{
    static const solder_op absent[] = {FUSION_OP_IM2COL, SOLDER_OP_LEAF};
    static const solder_rule *list[2 * IDLE_RULES];
    solder_rule idle = *fusion_rules.rules[0];
    solder_rules rules = fusion_rules;
    idle.anchors = absent;
    rules.rules = list;
    rules.count += IDLE_RULES;
    for (size_t i = 0; i < rules.count; i++)
        list[i] = i < fusion_rules.count ? fusion_rules.rules[i] : &idle;

    Ledger ledger = {0};
    solder_graph *graph = build(&shapes[0], SMALL, &ledger);
    printf("%d more rules, for an op that the chain lacks: %.1f instructions, against %.1f\n",
           IDLE_RULES, count_planning(&rules, graph, NULL) / SMALL,
           count_planning(&fusion_rules, graph, NULL) / SMALL);
    solder_graph_destroy(graph);
}

int main(void)
{
    double growth = 0;
    printf("Per tensor, at %d and at %d tensors\n", SMALL, LARGE);
    printf("%-14s %15s %15s %15s %15s %8s\n", "", "planning", "bytes", "verifying", "bytes",
           "growth");
    for (const Shape *shape = shapes; shape->name; shape++)
        growth = fmax(growth, compare_sizes(shape));
    measure_idle_rules();
    printf("The ratio is the growth allowed, %.0f, over the worst seen\n", ALLOWED_GROWTH);
    printf("scale: ratio %.2f\n", ALLOWED_GROWTH / growth);
    return 0;
}
