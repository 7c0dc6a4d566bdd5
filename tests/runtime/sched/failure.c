#include "tests/runtime/sched/fixture.h"

static void assert_usable(solder_sched *sched, solder_ticket earlier)
{
    Probe probe = {0};
    submit(sched, &probe, earlier, 0);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
    ck_assert_int_eq(probe.ended, 1);
    solder_sched_destroy(sched);
}

TEST_EACH(an_error_stops_dependants_drains_the_rest_and_names_the_command, 2)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = _i ? 4 : 1});
    Probe bad = {"bad", .code = 7, .held = true}, dependant = {0}, other = {0};
    const solder_ticket good = submit(sched, &other, 0, 0);
    const solder_ticket failed = submit(sched, &bad, 0, 0);
    submit(sched, &dependant, submit(sched, &dependant, good, failed), 0);
    submit(sched, &other, good, 0);
    bad.held = false;

    solder_error error;
    ck_assert_int_eq(solder_sched_wait(sched, &error), SOLDER_FAILED);
    ck_assert_str_eq(error.message, "command 2 (bad) failed with code 7");
    ck_assert_int_eq(dependant.started, 0);
    ck_assert_int_eq(other.ended, 2);
    assert_usable(sched, failed);
}
END_TEST

TEST(a_failed_block_spares_the_blocks_that_have_not_started)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1});
    Probe bad = {.blocks = 8, .code = 1};
    submit(sched, &bad, 0, 0);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_FAILED);
    ck_assert_int_eq(bad.started, 1);
    assert_usable(sched, 0);
}
END_TEST

TEST(submissions_are_refused_until_the_failure_is_reported)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1, .window = 1});
    Probe bad = {.code = 1}, late = {0};
    submit(sched, &bad, 0, 0);
    solder_error error;
    const solder_task task = {sizeof task, .run = run_probe, .context = &late};
    ck_assert_int_eq(solder_sched_submit(sched, &task, NULL, &error), SOLDER_FAILED);
    assert_contains(error.message, "earlier work failed");
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_FAILED);
    ck_assert_int_eq(late.started, 0);
    assert_usable(sched, 0);
}
END_TEST

TEST(a_cancel_lets_running_blocks_end_and_names_what_it_left_out)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 2});
    Probe running = {.held = true}, waiting = {.name = "waiting"};
    submit(sched, &waiting, submit(sched, &running, 0, 0), 0);
    AWAIT(running.started);
    solder_sched_cancel(sched);
    running.held = false;

    solder_error error;
    ck_assert_int_eq(solder_sched_wait(sched, &error), SOLDER_CANCELLED);
    ck_assert_str_eq(error.message, "cancelled at command 2 (waiting)");
    ck_assert_int_eq(running.ended, 1);
    ck_assert_int_eq(waiting.started, 0);
    assert_usable(sched, 0);
}
END_TEST

TEST(a_cancel_refuses_further_submissions)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1});
    Probe probe = {0};
    submit(sched, &probe, 0, 0);
    solder_sched_cancel(sched);
    const solder_task task = {sizeof task, .run = run_probe, .context = &probe};
    ck_assert_int_eq(solder_sched_submit(sched, &task, NULL, NULL), SOLDER_CANCELLED);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_CANCELLED);
    assert_usable(sched, 0);
}
END_TEST

TEST(a_cancel_with_nothing_in_flight_does_nothing)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 2});
    solder_sched_cancel(sched);
    assert_usable(sched, 0);
}
END_TEST
