/* The planner as a host meets it: switches, limits, threads and exhausted memory. */
#include "tests/runtime/plan/fixture.h"
#include "tests/support/allocator.h"

#include <pthread.h>

enum { LAYERS = 40, SLOT = 32 * 4 * 4, FIRES_PER_LAYER = 5 };

/* Every part of the planner has work here: moves, scratch, encodings, a cache and addresses. */
static solder_graph *busy_graph(const solder_allocator *allocator)
{
    solder_graph *graph = solder_graph_create(&toy_dialect, "busy", 0, allocator);
    const solder_id cache = toy_state(graph, 32, 4);
    const solder_id w = toy_state(graph, 32, 4);
    solder_id x = toy_input(graph, 32, 4);
    for (int layer = 0; layer < LAYERS; layer++) {
        const solder_id s = toy_node(graph, TOY_SQR, x);
        const solder_id late = toy_node(graph, TOY_MUL_MAT, w, toy_node(graph, TOY_SILU, x));
        x = toy_node(graph, TOY_MUL, toy_node(graph, TOY_NEG, toy_node(graph, TOY_ADD, s, late)),
                     w);
        toy_set_rows(graph, toy_node(graph, TOY_RELU, x), w, cache);
    }
    for (solder_id id = 0; id < (solder_id)solder_graph_count(graph); id++)
        toy_place(graph, id, (int64_t)(id < 2 ? id : 2 + id % 16) * SLOT);
    return graph;
}

TEST(a_limit_stops_after_that_many_groups)
{
    solder_graph *graph = busy_graph(NULL);
    ck_assert_uint_eq(count_fires(graph), (size_t)LAYERS * FIRES_PER_LAYER);
    const Outcome outcome =
        plan_toy_with(graph, (solder_plan_options){.limited = true, .limit = 7});
    ck_assert_uint_eq(outcome.fired, 7);
    finish(outcome);
}

static size_t count_commands(const solder_planner *planner, const solder_graph *graph)
{
    solder_plan *plan;
    const bool planned = solder_planner_plan(planner, graph, NULL, &plan, NULL) == SOLDER_OK;
    const size_t count = planned ? solder_plan_count(plan) : 0;
    solder_plan_destroy(plan);
    return count;
}

TEST(a_rule_can_be_switched_off_and_on)
{
    solder_graph *graph = busy_graph(NULL);
    solder_planner *planner;
    solder_planner_create(&toy_rules, NULL, &planner, NULL);
    const size_t fused = count_commands(planner, graph);
    ck_assert(solder_planner_enable(planner, "sqr_add", false));
    ck_assert_uint_eq(count_commands(planner, graph), fused + LAYERS);
    ck_assert(solder_planner_enable(planner, "sqr_add", true));
    ck_assert_uint_eq(count_commands(planner, graph), fused);
    ck_assert(!solder_planner_enable(planner, "stranger", false));
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
}

TEST(an_endless_matcher_is_stopped_and_starves_no_other_rule)
{
    solder_graph *graph = busy_graph(NULL);
    toy_node(graph, TOY_SOFT_MAX, 0);
    toy_node(graph, TOY_SILU, 0);
    const Outcome outcome = plan_toy(graph);
    ck_assert_uint_eq(outcome.over_budget, 1);
    ck_assert_uint_eq(outcome.fired, LAYERS * FIRES_PER_LAYER + 1);
    finish(outcome);
}

TEST(rules_for_another_runtime_are_refused)
{
    solder_rules future = toy_rules;
    solder_planner *planner;
    solder_error error;
    future.abi++;
    ck_assert_int_eq(solder_planner_create(&future, NULL, &planner, &error), SOLDER_MISMATCH);
    assert_contains(error.message, "run `solder gen` again");
}

TEST(an_empty_graph_has_an_empty_plan)
{
    const Outcome outcome = plan_toy_placed(toy_graph());
    ck_assert_uint_eq(solder_plan_count(outcome.plan), 0);
    finish(outcome);
}

TEST_EACH(each_allocation_may_fail_and_nothing_leaks, 2)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    const solder_plan_options options = {.size = sizeof options, .placed = _i};
    solder_graph *graph = busy_graph(&allocator);
    const size_t held = ledger.live_bytes;
    solder_status status = SOLDER_NO_MEMORY;
    for (size_t call = 1; status == SOLDER_NO_MEMORY; call++) {
        solder_planner *planner;
        solder_plan *plan = NULL;
        ledger.calls = 0;
        ledger.fail_at = call;
        status = solder_planner_create(&toy_rules, &allocator, &planner, NULL);
        if (status == SOLDER_OK)
            status = solder_planner_plan(planner, graph, &options, &plan, NULL);
        ck_assert_int_eq(status, ledger.calls >= call ? SOLDER_NO_MEMORY : SOLDER_OK);
        solder_plan_destroy(plan);
        solder_planner_destroy(planner);
        ck_assert_uint_eq(ledger.live_bytes, held);
    }
    solder_graph_destroy(graph);
}

typedef struct {
    const solder_planner *planner;
    const solder_graph *graph;
    size_t commands;
} Job;

static void *plan_repeatedly(void *data)
{
    Job *job = data;
    for (int i = 0; i < 50; i++)
        job->commands = count_commands(job->planner, job->graph);
    return NULL;
}

TEST(two_threads_share_a_planner_and_a_graph)
{
    solder_graph *graph = busy_graph(NULL);
    solder_planner *planner;
    solder_planner_create(&toy_rules, NULL, &planner, NULL);
    Job ours = {planner, graph, 0};
    Job theirs = ours;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, plan_repeatedly, &theirs), 0);
    plan_repeatedly(&ours);
    pthread_join(thread, NULL);
    ck_assert_uint_eq(ours.commands, 6L * LAYERS);
    ck_assert_uint_eq(theirs.commands, ours.commands);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
}
