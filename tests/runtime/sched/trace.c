#include "tests/runtime/sched/fixture.h"

#include <jansson.h>

static json_t *take_trace(solder_sched *sched)
{
    FILE *file = tmpfile();
    ck_assert_int_eq(solder_sched_write_trace(sched, file, NULL), SOLDER_OK);
    rewind(file);
    json_error_t error;
    json_t *trace = json_loadf(file, 0, &error);
    ck_assert_msg(trace, "%s", error.text);
    fclose(file);
    return trace;
}

/* Returns how many events have this phase and name, and stores the last in `found`. */
static size_t find(const json_t *trace, const char *phase, const char *name, const json_t **found)
{
    size_t count = 0;
    const json_t *events = json_object_get(trace, "traceEvents");
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (strcmp(json_string_value(json_object_get(event, "ph")), phase) == 0 &&
            strcmp(json_string_value(json_object_get(event, "name")), name) == 0) {
            count++;
            *found = event;
        }
    }
    return count;
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

TEST(the_trace_shows_each_block_and_each_staging_in_order)
{
    solder_sched *sched = sched_with((solder_sched_options){
        .threads = 3, .early_dispatch = SOLDER_EARLY_ALWAYS, .trace_events = 16});
    Probe producer = {"producer", .held = true}, consumer = {"consumer", .blocks = 2};
    const solder_ticket ticket = submit(sched, &producer, 0, 0);
    AWAIT(producer.started);
    submit(sched, &consumer, ticket, 0);
    producer.held = false;

    json_t *trace = take_trace(sched);
    const json_t *thread = NULL, *produced = NULL, *staged = NULL, *consumed = NULL;
    ck_assert_uint_eq(find(trace, "M", "thread_name", &thread), 3);
    ck_assert_uint_eq(find(trace, "X", "producer", &produced), 1);
    ck_assert_uint_eq(find(trace, "i", "consumer", &staged), 2);
    ck_assert_uint_eq(find(trace, "X", "consumer", &consumed), 2);
    const double end = number(produced, "ts") + number(produced, "dur");
    ck_assert_double_le(number(staged, "ts"), end);
    ck_assert_double_le(end, number(consumed, "ts"));
    ck_assert_double_eq(number(json_object_get(consumed, "args"), "command"), 2);
    json_decref(trace);
    solder_sched_destroy(sched);
}
END_TEST

TEST(a_full_trace_counts_what_it_dropped_and_starts_afresh)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1, .trace_events = 2});
    Probe probe = {"a \"b\"\\\n\xff", .blocks = 5};
    for (int round = 0; round < 2; round++) {
        submit(sched, &probe, 0, 0);
        json_t *trace = take_trace(sched);
        const json_t *event;
        ck_assert_uint_eq(find(trace, "X", "a ?b????", &event), 2);
        ck_assert_double_eq(number(json_object_get(trace, "otherData"), "dropped_events"), 3);
        json_decref(trace);
    }
    solder_sched_destroy(sched);
}
END_TEST

TEST(a_stream_that_takes_no_writes_is_an_error)
{
    solder_sched *sched = sched_with((solder_sched_options){.threads = 1});
    FILE *file = fopen("Makefile", "r");
    solder_error error;
    ck_assert_int_eq(solder_sched_write_trace(sched, file, &error), SOLDER_FAILED);
    assert_contains(error.message, "cannot write the trace");
    fclose(file);
    solder_sched_destroy(sched);
}
END_TEST
