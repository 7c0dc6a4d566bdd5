#include "tests/runtime/verify/fixture.h"
#include "tests/support/allocator.h"

TEST(independent_faults_are_all_reported_and_the_error_holds_the_first)
{
    start_chain();
    const solder_plan *plan = plan_of("unfused 1: run(out 1); unfused 2: run(in 1, out 2) after 7");
    const Verdict *verdict = judge(plan);
    ck_assert_uint_eq(verdict->count, 3);
    ck_assert_int_eq(verdict->faults[0].kind, SOLDER_FAULT_BAD_INDEX);
    ck_assert_int_eq(verdict->faults[1].kind, SOLDER_FAULT_UNBOUND_READ);
    ck_assert_int_eq(verdict->faults[2].kind, SOLDER_FAULT_RACE);

    solder_error error;
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, &error), SOLDER_INVALID);
    assert_contains(error.message, "waits for command 7");
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, NULL), SOLDER_INVALID);
}
END_TEST

TEST(reports_stop_at_the_limit)
{
    start_chain();
    for (int i = 0; i < 2 * SOLDER_MAX_FAULTS; i++)
        toy_node(graph, TOY_NEG, 0);
    ck_assert_uint_eq(judge(plan_of(""))->count, SOLDER_MAX_FAULTS);
}
END_TEST

TEST(message_stays_one_line_whatever_the_names)
{
    start_chain();
    solder_plan *plan = plan_of("fused 1 2: run(out 2)");
    plan->commands.at[0].kernel_name = "a\nb\x1b%s";
    assert_fault(plan, "command 0 (a?b?%s), tensor 0");
}
END_TEST

TEST(every_kind_of_fault_has_a_name)
{
    for (int kind = 0; kind < SOLDER_FAULT_KIND_COUNT; kind++)
        ck_assert_ptr_nonnull(solder_fault_name((solder_fault_kind)kind));
    ck_assert_str_eq(solder_fault_name(SOLDER_FAULT_KIND_COUNT), "unknown");
}
END_TEST

TEST(failed_allocation_is_an_error_and_leaks_nothing)
{
    static Ledger ledger;
    const solder_allocator allocator = ledger_allocator(&ledger);
    start_graph(solder_graph_create(&toy_dialect, "", 0, &allocator));
    toy_place(graph, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4)), 0);
    toy_place(graph, toy_output(graph, toy_node(graph, TOY_SQR, toy_columns(graph, 1, 0, 2))), 64);
    toy_node(graph, TOY_RELU, toy_rows(graph, 3, 1, 1));
    const solder_plan *plan = plan_of("placed; scratch; fused 1: run(in 0, out 2);"
                                      "fused 3 5: run(in 2, out 3, put 0) after 0,"
                                      "run(in 4, get 0, out 5) after 1");
    const size_t live = ledger.live_bytes;
    for (size_t failing = 1;; failing++) {
        ledger.calls = 0;
        ledger.fail_at = failing;
        const solder_status status = solder_verify(plan, NULL, NULL, NULL);
        ck_assert_uint_eq(ledger.live_bytes, live);
        ck_assert_int_eq(status, ledger.calls < failing ? SOLDER_OK : SOLDER_NO_MEMORY);
        if (status == SOLDER_OK)
            break;
    }
    ck_assert_uint_gt(ledger.fail_at, 20);
}
END_TEST
