/* Early dispatch on real threads. Worker 0 only submits here, until the test waits. */
#include "runtime/sched/replay.h"
#include "tests/runtime/sched/fixture.h"

static size_t gates_taken(solder_sched *sched)
{
    size_t taken = 0;
    for (size_t i = 0; i < sched->threads; i++)
        taken += sched->workers[i].gate != NULL;
    return taken;
}

static solder_sched *sleeping_sched(size_t threads, solder_early_dispatch mode)
{
    solder_sched *sched =
        sched_with((solder_sched_options){.threads = threads, .early_dispatch = mode});
    AWAIT(sched->sleeping == (int)threads - 1);
    return sched;
}

TEST_EACH(a_consumer_wired_while_its_producer_runs_is_staged_and_does_not_run_early, 2)
{
    solder_sched *sched = sleeping_sched(3, _i ? SOLDER_EARLY_ALWAYS : SOLDER_EARLY_NEVER);
    Probe producer = {.held = true}, consumer = {0};
    const solder_ticket ticket = submit(sched, &producer, 0, 0);
    AWAIT(producer.started);
    submit(sched, &consumer, ticket, 0);
    ck_assert_uint_eq(gates_taken(sched), _i ? 1 : 0);

    AWAIT(sched->sleeping == 1); /* even a worker at a gate gives up spinning */
    ck_assert_int_eq(consumer.started, 0);
    producer.held = false;
    AWAIT(consumer.ended);
    ck_assert_uint_eq(gates_taken(sched), 0);
    solder_sched_destroy(sched);
}
END_TEST

TEST(a_producer_with_a_block_left_in_the_queue_is_not_published)
{
    solder_sched *sched = sleeping_sched(2, SOLDER_EARLY_ALWAYS);
    Probe producer = {.blocks = 2, .held = true}, consumer = {.blocks = 2};
    const solder_ticket ticket = submit(sched, &producer, 0, 0);
    AWAIT(producer.started == 1);
    submit(sched, &consumer, ticket, 0);
    ck_assert_uint_eq(gates_taken(sched), 0);

    producer.held = false;
    solder_sched_destroy(sched);
    ck_assert_int_eq(consumer.ended, 2);
}
END_TEST

TEST(a_worker_at_a_gate_still_runs_ready_work)
{
    solder_sched *sched = sleeping_sched(3, SOLDER_EARLY_ALWAYS);
    Probe producer = {.held = true}, consumer = {0}, other = {0};
    const solder_ticket ticket = submit(sched, &producer, 0, 0);
    AWAIT(producer.started);
    submit(sched, &consumer, ticket, 0);
    ck_assert_uint_eq(gates_taken(sched), 1);

    submit(sched, &other, 0, 0);
    AWAIT(other.ended);
    producer.held = false;
    solder_sched_destroy(sched);
    ck_assert_int_eq(consumer.ended, 1);
}
END_TEST

typedef struct {
    solder_sched *sched;
    size_t gates;
} Sighting;

static int count_gates(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)block, (void)blocks, (void)worker;
    Sighting *sighting = context;
    sighting->gates = gates_taken(sighting->sched);
    return 0;
}

TEST_EACH(by_default_each_replay_stages_a_consumer_only_if_it_is_split, 2)
{
    Sighting sighting = {sleeping_sched(2, SOLDER_EARLY_AUTO), 0};
    Probe consumer = {0};
    Pool pool = solder_pool(NULL);
    Replay replay;
    ck_assert(solder_replay_init(&replay, sighting.sched, &pool, 2, 1));
    solder_replay_add(&replay, &(Work){count_gates, &sighting, .blocks = 1}, NULL, 0);
    solder_replay_add(&replay, &(Work){run_probe, &consumer, .blocks = _i ? 2 : 1}, (uint32_t[]){0},
                      1);
    ck_assert(solder_replay_finish(&replay));

    for (int run = 0; run < 3; run++) {
        ck_assert_int_eq(solder_replay_run(&replay, NULL), SOLDER_OK);
        ck_assert_uint_eq(sighting.gates, _i && sighting.sched->cores >= 2 ? 2 : 0);
    }
    solder_sched_destroy(sighting.sched);
    solder_pool_release(&pool);
}
END_TEST

TEST(by_default_nothing_is_staged_with_more_threads_than_cores)
{
    solder_sched *sched = sleeping_sched(solder_system_cores() + 1, SOLDER_EARLY_AUTO);
    ck_assert_int_eq(sched->early_dispatch, SOLDER_EARLY_NEVER);
    solder_sched_destroy(sched);
}
END_TEST
