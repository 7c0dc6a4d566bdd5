/* The planner asks a chain of providers about each match that has passed the guards. */
#include "tests/runtime/plan/fixture.h"
#include "tests/support/allocator.h"

#include <string.h>

#define TOO_TALL "it takes at most 4 rows"

/* Has every kernel but the one that its context names. */
static bool accept_few_rows(const solder_provider *self, const solder_call *call, const char **why)
{
    if (self->context && strcmp(self->context, solder_command_kernel_name(call->command)) == 0)
        return false;
    if (call->windows[0].ne[1] > 4)
        *why = TOO_TALL;
    return call->windows[0].ne[1] <= 4;
}

static solder_provider all_but(const char *kernel)
{
    return (solder_provider){sizeof(solder_provider), (void *)kernel, .accepts = accept_few_rows};
}

static Outcome plan_asking(const solder_graph *graph, solder_provider provider)
{
    return plan_toy_with(graph, (solder_plan_options){.provider = &provider});
}

static solder_id add_norm_mul(solder_graph *graph, int64_t rows)
{
    const solder_id x = toy_input(graph, 32, rows);
    const solder_id w = toy_state(graph, 32, rows);
    return toy_node(graph, TOY_MUL, toy_node(graph, TOY_RMS_NORM, x), w);
}

TEST(a_refusal_costs_one_match_and_gives_its_reason)
{
    solder_graph *graph = toy_graph();
    const solder_id tall = add_norm_mul(graph, 5);
    add_norm_mul(graph, 4);
    ck_assert_uint_eq(count_fires(graph), 2);

    const Outcome outcome = plan_asking(graph, all_but(NULL));
    ck_assert_uint_eq(outcome.fired, 1);
    assert_refused(outcome, SOLDER_GUARD_DOMAIN, tall, SOLDER_NONE);
    ck_assert_str_eq(outcome.refusal.kernel, "fused");
    ck_assert_str_eq(outcome.refusal.why, TOO_TALL);
    finish(outcome);
}

TEST(a_missing_kernel_has_no_reason_and_the_next_provider_may_have_it)
{
    solder_graph *graph = toy_graph();
    add_norm_mul(graph, 4);
    solder_provider first = all_but("fused");
    Outcome outcome = plan_asking(graph, first);
    ck_assert_uint_eq(outcome.fired, 0);
    ck_assert_str_eq(outcome.refusal.kernel, "fused");
    ck_assert_ptr_null(outcome.refusal.why);
    solder_plan_destroy(outcome.plan);

    const solder_provider second = all_but(NULL);
    first.next = &second;
    outcome = plan_asking(graph, first);
    ck_assert_uint_eq(outcome.fired, 1);
    finish(outcome);
}

/* Every provider sees an encoding as the scratch that it will be. */
static bool check_product(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)why;
    const solder_binding *encoded = solder_command_binding(call->command, 1);
    ck_assert_str_eq(solder_command_rule(call->command), "product");
    ck_assert_int_eq(solder_command_node_id(call->command), 2);
    ck_assert_int_eq(solder_binding_tensor(encoded), SOLDER_NONE);
    ck_assert_int_eq(call->windows[1].type, TOY_Q8_1);
    ck_assert_int_eq(call->windows[1].nb[1], 36);
    ck_assert_ptr_null(call->windows[0].data);
    ++*(int *)self->context;
    return true;
}

static solder_graph *product_graph(const solder_allocator *allocator)
{
    solder_graph *graph = solder_graph_create(&toy_dialect, "product", 0, allocator);
    const solder_id w = toy_state(graph, 32, 4);
    toy_node(graph, TOY_MUL_MAT, w, toy_input(graph, 32, 4));
    return graph;
}

TEST(a_reader_of_an_encoding_needs_the_encode_kernel_too)
{
    solder_graph *graph = product_graph(NULL);
    int asked = 0;
    Outcome outcome = plan_asking(
        graph, (solder_provider){sizeof(solder_provider), &asked, .accepts = check_product});
    ck_assert_int_gt(asked, 1);
    ck_assert_uint_eq(solder_plan_count(outcome.plan), 2);
    ck_assert_uint_eq(solder_plan_scratch_count(outcome.plan), 1);
    solder_plan_destroy(outcome.plan);

    outcome = plan_asking(graph, all_but("encode"));
    ck_assert_str_eq(outcome.refusal.kernel, "encode");
    ck_assert_uint_eq(solder_plan_scratch_count(outcome.plan), 0);
    finish(outcome);
}

TEST_EACH(each_command_of_a_group_must_be_accepted, 2)
{
    static const char *const kernels[] = {"first", "second"};
    solder_graph *graph = toy_graph();
    const solder_id x = toy_input(graph, 32, 4);
    toy_output(graph, toy_node(graph, TOY_MUL, toy_node(graph, TOY_NEG, x), x));
    ck_assert_uint_eq(count_fires(graph), 1);
    const Outcome outcome = plan_asking(graph, all_but(kernels[_i]));
    ck_assert_uint_eq(outcome.fired, 0);
    ck_assert_str_eq(outcome.refusal.kernel, kernels[_i]);
    finish(outcome);
}

static solder_status try_asking(const solder_graph *graph, const solder_provider *provider)
{
    const solder_plan_options options = {sizeof options, .provider = provider};
    solder_planner *planner;
    solder_plan *plan;
    solder_planner_create(&toy_rules, NULL, &planner, NULL);
    const solder_status status = solder_planner_plan(planner, graph, &options, &plan, NULL);
    ck_assert(status != SOLDER_OK || solder_plan_count(plan) == 2);
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    return status;
}

TEST(a_provider_needs_its_size)
{
    solder_graph *graph = product_graph(NULL);
    solder_provider provider = all_but(NULL);
    ck_assert_int_eq(try_asking(graph, &provider), SOLDER_OK);
    provider.next = &(solder_provider){.accepts = accept_few_rows};
    ck_assert_int_eq(try_asking(graph, &provider), SOLDER_INVALID);
    solder_graph_destroy(graph);
}

TEST(exhausted_memory_is_never_taken_for_a_refusal)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    solder_graph *graph = product_graph(&allocator);
    const solder_provider provider = all_but(NULL);
    solder_status status = SOLDER_NO_MEMORY;
    for (size_t call = 1; status == SOLDER_NO_MEMORY; call++) {
        ledger.fail_at = ledger.calls + call;
        status = try_asking(graph, &provider);
    }
    ck_assert_int_eq(status, SOLDER_OK);
    solder_graph_destroy(graph);
}
