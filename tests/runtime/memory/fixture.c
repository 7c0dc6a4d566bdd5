#include "tests/runtime/memory/fixture.h"

#include "runtime/plan/memory.h"

#include <stdlib.h>

solder_plan *plan_unfused(const solder_graph *graph)
{
    static const solder_rules no_rules = {.abi = SOLDER_ABI, .dialect = &toy_dialect};
    solder_planner *planner;
    solder_plan *plan;
    ck_assert_int_eq(solder_planner_create(&no_rules, NULL, &planner, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_planner_plan(planner, graph, NULL, &plan, NULL), SOLDER_OK);
    solder_planner_destroy(planner);
    return plan;
}

solder_plan *assigned(solder_plan *plan)
{
    solder_error error;
    ck_assert_msg(solder_plan_assign_memory(plan, &error) == SOLDER_OK &&
                      solder_verify(plan, NULL, NULL, &error) == SOLDER_OK,
                  "%s", error.message);
    return plan;
}

double arena_ratio(const solder_plan *plan)
{
    int64_t peak;
    ck_assert_int_eq(solder_plan_peak_bytes(plan, &peak, NULL), SOLDER_OK);
    return (double)solder_plan_arena_bytes(plan) / (double)peak;
}

size_t depth_of(const solder_plan *plan)
{
    size_t *depths = calloc(solder_plan_count(plan), sizeof *depths), deepest = 0;
    for (size_t command = 0; command < solder_plan_count(plan); command++) {
        size_t count;
        const uint32_t *deps = solder_command_deps(solder_plan_at(plan, command), &count);
        for (size_t i = 0; i < count; i++)
            depths[command] = depths[deps[i]] > depths[command] ? depths[deps[i]] : depths[command];
        deepest = ++depths[command] > deepest ? depths[command] : deepest;
    }
    free(depths);
    return deepest;
}

void destroy_with_graph(solder_plan *plan)
{
    solder_graph *graph = (solder_graph *)solder_plan_graph(plan);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}
