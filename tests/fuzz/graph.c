/* Any bytes as a graph: it is refused clearly, or the built-in rules plan it and the verifier
 * accepts the plan, placed or not, and with its arena. */
#include "tests/fuzz/round_trip.h"

#include <solder/memory.h>
#include <solder/planner.h>
#include <solder/verify.h>

extern const solder_rules fusion_rules;

/* A host whose live tensors share addresses has no right placed plan, and is told so. */
static void tolerate_bad_addresses(void *context, const solder_fault *fault)
{
    demand(fault->kind == SOLDER_FAULT_ADDRESS && solder_plan_is_placed(context),
           "the planner's plan is sound", fault->message);
}

static void plan_and_verify(const solder_planner *planner, const solder_graph *graph, bool placed)
{
    const solder_plan_options options = {.size = sizeof options, .placed = placed};
    solder_plan *plan = NULL;
    solder_error error = {0};
    solder_status status = solder_planner_plan(planner, graph, &options, &plan, &error);
    if (solder_dialect_check_release(solder_graph_dialect(graph), solder_graph_release(graph),
                                     NULL) == SOLDER_RELEASE_TOO_OLD) {
        demand(status == SOLDER_MISMATCH, "a release that is too old is refused", error.message);
        return;
    }
    demand(status == SOLDER_OK || placed, "a graph that loads can be planned", error.message);
    if (status == SOLDER_OK)
        status = solder_verify(plan, tolerate_bad_addresses, plan, &error);
    if (status == SOLDER_OK)
        status = solder_plan_assign_memory(plan, &error);
    if (status == SOLDER_OK) {
        demand(solder_verify(plan, NULL, NULL, &error) == SOLDER_OK, "the arena is sound",
               error.message);
        demand_plan_round_trip(plan);
    } else {
        demand_clear_refusal(status, &error);
    }
    solder_plan_destroy(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static solder_planner *planner;
    solder_error error = {0};
    if (!planner)
        solder_planner_create(&fusion_rules, NULL, &planner, &error);
    demand(planner, "the rules load", error.message);

    solder_graph *graph;
    const solder_status status = solder_json_parse_graph(
        (const char *)data, size, solder_rules_dialect(&fusion_rules), NULL, &graph, &error);
    if (status != SOLDER_OK) {
        demand_clear_refusal(status, &error);
        return 0;
    }
    demand_graph_round_trip(graph);
    plan_and_verify(planner, graph, false);
    plan_and_verify(planner, graph, true);
    solder_graph_destroy(graph);
    return 0;
}
