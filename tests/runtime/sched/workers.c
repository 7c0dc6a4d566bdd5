#include "tests/runtime/sched/fixture.h"

TEST_EACH(every_sleeping_worker_comes_for_a_block, 2)
{
    enum { THREADS = 16 };
    solder_sched *sched = sched_with((solder_sched_options){.threads = THREADS});
    for (int round = 0; round < 3; round++) {
        AWAIT(sched->sleeping == THREADS - 1);
        Probe root = {0}, meeting = {.blocks = _i ? THREADS : 1, .company = THREADS};
        const solder_ticket ticket = submit(sched, &root, 0, 0);
        for (size_t blocks = 0; blocks < THREADS; blocks += meeting.blocks)
            submit(sched, &meeting, ticket, 0);
        ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
        ck_assert_int_eq(meeting.ended, THREADS);
    }
    solder_sched_destroy(sched);
}
END_TEST

static int outlast_the_driver(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)block, (void)blocks, (void)worker;
    solder_sched *sched = context;
    AWAIT(sched->workers[0].state == WORKER_ASLEEP);
    return 0;
}

TEST(a_waiting_driver_sleeps_and_is_woken)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 2});
    const solder_task task = {sizeof task, .run = outlast_the_driver, .context = sched};
    ck_assert_int_eq(solder_sched_submit(sched, &task, NULL, NULL), SOLDER_OK);
    AWAIT(queue_is_empty(&sched->workers[0].queue));
    ck_assert_int_eq(solder_sched_wait(sched, NULL), SOLDER_OK);
    solder_sched_destroy(sched);
}
END_TEST

TEST(by_default_there_is_a_thread_for_each_core)
{
    solder_sched *sched;
    ck_assert_int_eq(solder_sched_create(NULL, &sched, NULL), SOLDER_OK);
    ck_assert_uint_eq(solder_sched_threads(sched), solder_system_cores());
    solder_sched_destroy(sched);
}
END_TEST

static const struct {
    solder_sched_options options;
    const char *cause;
} bad_options[] = {
    {{.threads = 1}, "size is not set"},
    {{sizeof(solder_sched_options), .threads = SOLDER_MAX_THREADS + 1},
     "threads are past the limit"},
    {{sizeof(solder_sched_options), .window = SIZE_MAX}, "is past the limit"},
    {{sizeof(solder_sched_options), .early_dispatch = 3}, "no early dispatch mode 3"},
    {{sizeof(solder_sched_options), .trace_events = SIZE_MAX}, "out of memory"},
};

TEST_EACH(bad_options_are_refused_with_their_cause, COUNT_OF(bad_options))
{
    solder_sched *sched;
    solder_error error;
    ck_assert_int_ne(solder_sched_create(&bad_options[_i].options, &sched, &error), SOLDER_OK);
    ck_assert_ptr_null(sched);
    assert_contains(error.message, bad_options[_i].cause);
}
END_TEST
