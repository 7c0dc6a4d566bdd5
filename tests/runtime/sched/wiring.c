/* Wiring against announcement and completion, one step at a time, with real gates and no threads.
 * The explorer in protocol/ looks inside the steps. */
#include "runtime/sched/gate.h"
#include "tests/runtime/sched/fixture.h"

enum { DRIVER, RUNNER, SPARE, WORKERS };

typedef struct {
    solder_sched sched;
    Worker workers[WORKERS];
    TraceEvent events[WORKERS][WORKERS];
    Task producers[2], consumer;
    Edge edges[2];
    Wiring wiring;
    int releases;
} Scene;

static void set_up(Scene *s, uint32_t consumer_blocks)
{
    *s = (Scene){
        .sched = {.workers = s->workers, .threads = WORKERS},
        .consumer = {.work = {.name = "consumer", .blocks = consumer_blocks}, .stageable = true}};
    for (size_t i = 0; i < WORKERS; i++)
        s->workers[i] = (Worker){.sched = &s->sched,
                                 .index = i,
                                 .state = i == SPARE ? WORKER_SEARCHING : WORKER_BUSY,
                                 .trace = {.events = s->events[i], .capacity = WORKERS}};
    s->wiring = task_open(&s->consumer);
}

static size_t stagings(const Scene *s)
{
    return s->workers[DRIVER].trace.count + s->workers[RUNNER].trace.count;
}

/* w wires, a announces and c completes the first producer; W, A and C the second; s seals. */
static void take_step(Scene *s, char step)
{
    const size_t which = step == 'W' || step == 'A' || step == 'C';
    Task *producer = &s->producers[which];
    if (step == 's') {
        s->releases += task_seal(&s->workers[DRIVER], &s->wiring);
    } else if (step == "wW"[which]) {
        task_wire(&s->wiring, producer, &s->edges[which]);
    } else if (step == "aA"[which]) {
        task_announce(&s->workers[RUNNER], producer);
    } else {
        Completion completion = task_complete(producer);
        while (task_next_ready(&completion))
            s->releases++;
    }
}

/* Under each step, whether the consumer has been staged by its end. It is ready after the last. */
static const struct {
    const char *steps, *staged;
} orders[] = {
    {"wsac", "0011"},       /* wired before the announcement */
    {"wasc", "0011"},       /* announced during the wiring */
    {"wacs", "0001"},       /* and completed during it too */
    {"awsc", "0011"},       /* wired after the announcement */
    {"awcs", "0001"},       /* and completed during the wiring */
    {"acws", "0000"},       /* wired after completion: nothing to wait for */
    {"awWsAcC", "0000111"}, /* one credited, and the other completes the count */
    {"wAWsaCc", "0000111"},
    {"waWscAC", "0000011"}, /* an announcement during the wiring counts once */
    {"aAwWscC", "0000111"}, /* wiring completes the count */
    {"acwWsAC", "0000011"}, /* a complete producer is as good as a published one */
    {"acAwWsC", "0000011"},
};

TEST_EACH(the_consumer_is_staged_once_as_soon_as_all_is_published, COUNT_OF(orders))
{
    Scene scene;
    set_up(&scene, 1);
    const char *steps = orders[_i].steps;
    for (size_t i = 0; steps[i]; i++) {
        take_step(&scene, steps[i]);
        const bool staged = orders[_i].staged[i] == '1';
        ck_assert_uint_eq(stagings(&scene), staged);
        ck_assert_ptr_eq(scene.workers[SPARE].gate, staged ? &scene.consumer : NULL);
        ck_assert_int_eq(scene.releases, steps[i + 1] == '\0');
    }
}
END_TEST

static void take_steps(Scene *s, const char *steps)
{
    while (*steps)
        take_step(s, *steps++);
}

TEST(an_opened_gate_hands_the_task_to_the_worker_that_waited)
{
    Scene scene;
    set_up(&scene, 1);
    take_steps(&scene, "wsac");
    ck_assert_ptr_eq(solder_gate_open(&scene.workers[RUNNER], &scene.consumer),
                     &scene.workers[SPARE]);
    ck_assert_ptr_null(scene.workers[SPARE].gate);
}
END_TEST

TEST(the_opener_keeps_the_task_if_the_waiting_worker_has_found_other_work)
{
    Scene scene;
    set_up(&scene, 1);
    take_steps(&scene, "wsac");
    scene.workers[SPARE].state = WORKER_BUSY;
    ck_assert_ptr_eq(solder_gate_open(&scene.workers[RUNNER], &scene.consumer),
                     &scene.workers[RUNNER]);
}
END_TEST

TEST_EACH(only_a_split_task_is_staged_on_busy_workers, 2)
{
    Scene scene;
    set_up(&scene, _i ? 2 : 1);
    scene.workers[SPARE].state = WORKER_BUSY;
    take_steps(&scene, "wsa");
    ck_assert_uint_eq(stagings(&scene), _i ? 2 : 0);
}
END_TEST
