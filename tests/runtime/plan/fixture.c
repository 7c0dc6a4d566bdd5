#include "tests/runtime/plan/fixture.h"

#include <solder/verify.h>
#include <stdlib.h>

static void observe(void *observer, const solder_event *event)
{
    Outcome *outcome = observer;
    outcome->fired += event->outcome == SOLDER_FIRED;
    outcome->over_budget += event->outcome == SOLDER_OVER_BUDGET;
    if (event->outcome != SOLDER_REFUSED)
        return;
    outcome->refused++;
    outcome->refusal = *event;
    for (size_t i = 0; i < event->cycle_length && i < LONGEST_CYCLE; i++)
        outcome->cycle[i] = event->cycle[i];
}

static solder_error try_planning(const solder_graph *graph, solder_plan_options options,
                                 solder_plan **plan)
{
    solder_error error = {SOLDER_OK, ""};
    solder_planner *planner;
    options.size = sizeof options;
    ck_assert_int_eq(solder_planner_create(&toy_rules, NULL, &planner, NULL), SOLDER_OK);
    solder_planner_plan(planner, graph, &options, plan, &error);
    solder_planner_destroy(planner);
    return error;
}

Outcome plan_toy_with(const solder_graph *graph, solder_plan_options options)
{
    Outcome outcome = {0};
    options.observe = observe;
    options.observer = &outcome;
    solder_error error = try_planning(graph, options, &outcome.plan);
    ck_assert_msg(error.status == SOLDER_OK, "%s", error.message);
    ck_assert_msg(solder_verify(outcome.plan, NULL, NULL, &error) == SOLDER_OK, "%s",
                  error.message);
    return outcome;
}

Outcome plan_toy(const solder_graph *graph)
{
    return plan_toy_with(graph, (solder_plan_options){.placed = false});
}

Outcome plan_toy_placed(const solder_graph *graph)
{
    return plan_toy_with(graph, (solder_plan_options){.placed = true});
}

size_t count_fires(const solder_graph *graph)
{
    const Outcome outcome = plan_toy(graph);
    solder_plan_destroy(outcome.plan);
    return outcome.fired;
}

solder_error planning_error(const solder_graph *graph, bool placed)
{
    solder_plan *plan;
    const solder_error error = try_planning(graph, (solder_plan_options){.placed = placed}, &plan);
    ck_assert_ptr_null(plan);
    return error;
}

size_t command_of(const solder_plan *plan, solder_id node)
{
    for (size_t command = solder_plan_count(plan); command-- > 0;) {
        size_t count;
        const size_t group = solder_command_group(solder_plan_at(plan, command));
        const solder_id *covers = solder_plan_group_covers(plan, group, &count);
        for (size_t i = 0; i < count; i++)
            if (covers[i] == node)
                return command;
    }
    ck_abort_msg("no command covers node %d", node);
}

bool waits_for(const solder_plan *plan, solder_id later, solder_id earlier)
{
    const size_t from = command_of(plan, later);
    const size_t to = command_of(plan, earlier);
    bool *reached = calloc(solder_plan_count(plan), sizeof *reached);
    reached[from] = true;
    for (size_t command = from; command > to; command--) {
        size_t count;
        const uint32_t *deps = solder_command_deps(solder_plan_at(plan, command), &count);
        for (size_t i = 0; reached[command] && i < count; i++)
            reached[deps[i]] = true;
    }
    const bool waits = from != to && reached[to];
    free(reached);
    return waits;
}

void finish(Outcome outcome)
{
    solder_graph *graph = (solder_graph *)solder_plan_graph(outcome.plan);
    solder_plan_destroy(outcome.plan);
    solder_graph_destroy(graph);
}
