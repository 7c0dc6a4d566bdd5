#include "tests/runtime/sched/fixture.h"

TEST(a_task_runs_while_later_ones_are_submitted)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 2});
    Probe first = {.held = true}, second = {0};
    const solder_ticket ticket = submit(sched, &first, 0, 0);
    AWAIT(first.started);
    submit(sched, &second, ticket, 0);
    ck_assert_int_eq(second.started, 0);

    first.held = false;
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
    ck_assert_int_eq(second.ended, 1);
    solder_sched_destroy(sched);
}
END_TEST

TEST(a_full_window_makes_the_submitter_work)
{
    enum { WINDOW = 5 };
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1, .window = WINDOW});
    Probe probe = {0};
    solder_ticket last = 0;
    for (int submitted = 1; submitted <= 10 * WINDOW; submitted++) {
        last = submit(sched, &probe, last, 0);
        ck_assert_int_le(submitted - probe.ended, WINDOW);
        ck_assert_int_eq(probe.ended > 0, submitted > WINDOW);
    }
    solder_sched_destroy(sched);
    ck_assert_int_eq(probe.ended, 50);
}
END_TEST

TEST_EACH(a_task_may_name_more_producers_than_the_window_holds, 2)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1, .window = 2});
    Probe producer = {.code = _i}, consumer = {0};
    solder_ticket after[100] = {submit(sched, &producer, 0, 0)};
    for (size_t i = 1; i < COUNT_OF(after); i++)
        after[i] = after[0];
    const solder_task task = {sizeof task, .run = run_probe, .context = &consumer, .after = after,
                              .after_count = COUNT_OF(after)};
    ck_assert_int_eq(solder_sched_submit(sched, &task, NULL, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), _i ? SOLDER_FAILED : SOLDER_OK);
    ck_assert_int_eq(consumer.ended, !_i);
    solder_sched_destroy(sched);
}
END_TEST

TEST(an_old_ticket_is_not_mistaken_for_the_task_in_its_slot)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 3, .window = 2});
    Probe quick = {0}, slow = {.held = true}, late = {0};
    const solder_ticket old = submit(sched, &quick, 0, 0);
    submit(sched, &quick, 0, 0);
    solder_sched_wait(sched, NULL);

    submit(sched, &slow, 0, 0);
    submit(sched, &late, old, 0);
    AWAIT(late.ended);
    slow.held = false;
    solder_sched_destroy(sched);
}
END_TEST

static void assert_refused(solder_task task, solder_status status, const char *cause)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1});
    solder_error error;
    ck_assert_int_eq(solder_sched_submit(sched, &task, NULL, &error), status);
    assert_contains(error.message, cause);
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
    solder_sched_destroy(sched);
}

TEST(a_bad_task_is_refused_with_its_cause)
{
    const size_t size = sizeof(solder_task);
    assert_refused((solder_task){.run = run_probe}, SOLDER_INVALID, "size is not set");
    assert_refused((solder_task){.size = size}, SOLDER_INVALID, "run is not set");
    assert_refused((solder_task){size, .run = run_probe, .blocks = SOLDER_MAX_BLOCKS + 1},
                   SOLDER_TOO_LARGE, "blocks are past the limit");
    assert_refused(
        (solder_task){size, .run = run_probe, .after = &(solder_ticket){1}, .after_count = 1},
        SOLDER_INVALID, "ticket 1 has not been given out");
}
END_TEST
