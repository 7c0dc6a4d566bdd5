#include "tests/gen/cli/fixture.h"

#include <jansson.h>
#include <stdlib.h>

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"
#define PLAN_CASE(...) SOLDER("plan", "--rules", CASE_RULES, __VA_ARGS__)

/* A JSON object that gives each rule's fires in a plan. */
static json_t *fires_in(const char *plan_text)
{
    json_t *plan = json_loads(plan_text, 0, NULL), *fires = json_object();
    const json_t *groups = json_object_get(plan, "groups");
    ck_assert_ptr_nonnull(groups);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const char *rule = json_string_value(json_object_get(json_array_get(groups, i), "rule"));
        if (rule)
            json_object_set_new(fires, rule,
                                json_integer(json_integer_value(json_object_get(fires, rule)) + 1));
    }
    json_decref(plan);
    return fires;
}

static json_int_t fires_of(Outcome outcome, const char *rule)
{
    json_t *fires = fires_in(output_of(outcome));
    const json_int_t count = json_integer_value(json_object_get(fires, rule));
    json_decref(fires);
    return count;
}

static void check_case(const char *path)
{
    json_t *graph = json_load_file(path, 0, NULL);
    const json_t *expect = json_object_get(graph, "expect");
    const char *placed = json_is_true(json_object_get(expect, "placed")) ? "--placed" : NULL;
    const char *guard = json_string_value(json_object_get(expect, "guard"));

    const char *summary = output_of(PLAN_CASE(path, placed));
    json_t *fires = fires_in(output_of(PLAN_CASE(path, "--json", placed)));
    ck_assert_msg(json_equal(fires, json_object_get(expect, "fires")), "%s:\n%s", path, summary);
    if (guard)
        ck_assert_msg(strstr(summary, TEXT(" %s\n", guard)) ||
                          strstr(summary, TEXT(" %s, ", guard)),
                      "%s: %s refused nothing:\n%s", path, guard, summary);
    json_decref(fires);
    json_decref(graph);
}

TEST(every_case_gives_its_expected_fires_and_guard)
{
    const Paths cases = matching("tests/cases/*.json");
    for (size_t i = 0; i < cases.count; i++)
        check_case(cases.at[i]);
}
END_TEST

TEST_EACH(every_model_plans_and_its_saved_plan_verifies, 2)
{
    const char *placed = _i ? "--placed" : NULL;
    const Paths graphs = matching("tests/graphs/*.json");
    for (size_t i = 0; i < graphs.count; i++) {
        const Setup plan = {.input = output_of(SOLDER("plan", graphs.at[i], "--json", placed))};
        assert_contains(output_of(SOLDER_WITH(plan, "verify", graphs.at[i], "-")),
                        placed ? "commands, placed, verified\n" : "commands, verified\n");
    }
}
END_TEST

TEST(the_summary_counts_fires_and_refusals)
{
    ck_assert_str_eq(output_of(PLAN_CASE(PLAIN)),
                     "rule     fired\n"
                     "rms_mul      1\n"
                     "\n"
                     "plain: 2 compute nodes -> 1 command, verified\n");
    ck_assert_str_eq(output_of(PLAN_CASE("tests/cases/second-reader.json")),
                     "rule     fired  refused\n"
                     "rms_mul      0  1 outside-reader\n"
                     "\n"
                     "second-reader: 3 compute nodes -> 3 commands, verified\n");
}
END_TEST

TEST(the_listing_gives_each_bindings_access_and_bytes)
{
    assert_contains(output_of(PLAN_CASE(PLAIN, "--commands")),
                    "command 0: rms_mul (rule rms_mul), covers 2 3\n"
                    "    read  x        tensor 0     bytes [0, 1024)  t0\n"
                    "    read  w        tensor 1     bytes [0, 256)  t1\n"
                    "    write y        tensor 3     bytes [0, 1024)  t3\n");
    const char *placed = output_of(PLAN_CASE(PLAIN, "--commands", "--placed", "--limit", "0"));
    assert_contains(placed, "command 1: mul (unfused), covers 3, after 0\n");
    assert_contains(placed, "tensor 3     bytes [4196352, 4197376) of buffer 0");
}
END_TEST

TEST(a_disabled_rule_leaves_its_nodes_to_others)
{
    ck_assert_int_gt(fires_of(PLAN_CASE(MODEL, "--json"), "add_rms_mul"), 0);
    ck_assert_int_eq(
        fires_of(PLAN_CASE(MODEL, "--json", "--disable", "add_rms_mul"), "add_rms_mul"), 0);
    ck_assert_int_eq(fires_of(PLAN_CASE(MODEL, "--json", "--disable", "add_rms_mul"), "rms_mul"),
                     4 * 28 + 1);
    assert_fails(PLAN_CASE(MODEL, "--disable", "rms_mull"), 2, "did you mean 'rms_mul'?");
}
END_TEST

TEST(a_limit_stops_after_that_many_groups)
{
    const char *rules = scratch_file("r.solder", RMS_MUL(""));
    ck_assert_int_eq(
        fires_of(SOLDER("plan", MODEL, "--rules", rules, "--json", "--limit", "7"), "rms_mul"), 7);
}
END_TEST

TEST(repeating_gives_the_same_plan_and_a_time_but_claims_no_verifying)
{
    const Outcome timed = PLAN_CASE(MODEL, "--json", "--repeat", "3");
    ck_assert(strcmp(timed.out, output_of(PLAN_CASE(MODEL, "--json"))) == 0);
    assert_contains(timed.err, "planned 3 times: ");
    assert_contains(output_of(PLAN_CASE(PLAIN, "--repeat", "1")),
                    "rms_mul      1\n\nplain: 2 compute nodes -> 1 command\nplanned 1 time: ");
}
END_TEST

TEST(an_arena_is_assigned_on_request_and_the_verifier_reads_it_back)
{
    assert_contains(output_of(PLAN_CASE(PLAIN, "--arena")), "bytes, 1.00 times the peak of ");
    ck_assert_ptr_null(strstr(output_of(PLAN_CASE(MODEL, "--json")), "arena_offsets"));
    const Setup plan = {.input = output_of(PLAN_CASE(MODEL, "--json", "--arena"))};
    ck_assert_ptr_nonnull(strstr(plan.input, "arena_offsets"));
    output_of(SOLDER_WITH(plan, "verify", MODEL, "-"));
}
END_TEST

TEST(an_edited_rule_takes_effect_at_once)
{
    const char *rules = scratch_file("r.solder", RMS_MUL(""));
    ck_assert_int_eq(fires_of(SOLDER("plan", PLAIN, "--rules", rules, "--json"), "rms_mul"), 1);
    scratch_file("r.solder", RMS_MUL("where x.ne[0] == 3\n"));
    ck_assert_int_eq(fires_of(SOLDER("plan", PLAIN, "--rules", rules, "--json"), "rms_mul"), 0);
}
END_TEST

TEST(an_extern_with_no_host_answers_true_and_says_so_once)
{
    const char *rules = scratch_file(
        "r.solder",
        RMS_MUL("where fits(x, 1, 0.5), room() == 1\n") "extern fits(tensor, int, float) -> bool "
                                                        "extern room() -> int");
    const Outcome outcome = SOLDER("plan", MODEL, "--rules", rules);
    assert_contains(outcome.out, "rms_mul    113");
    ck_assert_str_eq(outcome.err,
                     "solder: warning: no host defines 'fits' here, so it answers true\n"
                     "solder: warning: no host defines 'room' here, so it answers 1\n");
}
END_TEST

/* One input with this many sines and as many cosines of it, so that any pair is a match. */
static Setup fan_of(size_t width)
{
#define SHAPE "\"type\": \"f32\", \"ne\": [4, 1, 1, 1], \"nb\": [4, 16, 16, 16]"
    const char *pair = ", {\"op\": \"SIN\", \"src\": [0], " SHAPE "}"
                       ", {\"op\": \"COS\", \"src\": [0], " SHAPE "}";
    return (Setup){.input =
                       TEXT("{\"format\": \"solder-graph\", \"version\": 1, \"dialect\": \"ggml\", "
                            "\"tensors\": [{\"op\": \"NONE\", " SHAPE "}%s]}",
                            repeated(pair, width))};
#undef SHAPE
}

TEST(a_rule_that_goes_over_its_budget_is_reported)
{
    output_of(SOLDER_WITH(fan_of(2), "plan", "-", "--rules", CASE_RULES));
    const Outcome wide = SOLDER_WITH(fan_of(3000), "plan", "-", "--rules", CASE_RULES);
    ck_assert_int_eq(wide.status, 0);
    assert_contains(wide.err, "<stdin>: warning: rule sin_cos went over its search budget");
    assert_contains(wide.out, "verified");
}
END_TEST

TEST(runs_may_share_an_empty_cache_at_once)
{
    setenv("SOLDER_CACHE", scratch_path("a 'cache' $(of) \"its\" own"), true);
    const char *rules = scratch_file("r.solder", RMS_MUL(""));
    Running runs[4];
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        runs[i] = start_command((Setup){0}, ARGUMENTS("plan", PLAIN, "--rules", rules, "--json"));
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        ck_assert_int_eq(fires_of(finish_command(runs[i]), "rms_mul"), 1);
    ck_assert_uint_eq(entry_count(getenv("SOLDER_CACHE")), 1);
}
END_TEST

TEST(only_a_users_rules_need_a_compiler)
{
    setenv("CC", "no-such-compiler", true);
    assert_contains(output_of(SOLDER("plan", PLAIN)), "verified");
    assert_fails(PLAN_CASE(PLAIN), 1, "cannot run no-such-compiler");
}
END_TEST

TEST(names_in_a_graph_cannot_steer_the_terminal)
{
    const char *graph = replaced(file_text(PLAIN), "\"plain\"", "\"a\\u001b[2J%n\"");
    graph = replaced(replaced(graph, "\"t0\"", "\"é\\n\\u009b\""), "\"MUL\"", "\"\\u0007op\"");
    const char *listing =
        output_of(SOLDER_WITH((Setup){.input = graph}, "plan", "-", "--commands"));
    assert_contains(listing, "\na\\x1b[2J%n: 2 compute nodes");
    assert_contains(listing, "  é\\x0a\\xc2\\x9b\n");
    assert_contains(listing, ": \\x07op (unfused)");
}
END_TEST

TEST(a_graph_that_cannot_be_read_is_named)
{
    const Setup forward = {.input = replaced(file_text(PLAIN), "\"src\":[0]", "\"src\":[3]")};
    assert_fails(SOLDER_WITH(forward, "plan", "-"), 1, "<stdin>: error: tensor 2");
    assert_fails(SOLDER("plan", "absent.json"), 1, "cannot read absent.json: No such file");
    assert_fails(SOLDER("plan", "tests"), 1, "Is a directory");
}
END_TEST

TEST(verify_reports_a_fault_in_the_plans_file)
{
    const char *plan = output_of(SOLDER("plan", PLAIN, "--json", "--limit", "0"));
    output_of(SOLDER("verify", PLAIN, scratch_file("good.json", plan)));

    json_t *unordered = json_loads(plan, 0, NULL);
    json_array_clear(
        json_object_get(json_array_get(json_object_get(unordered, "commands"), 1), "deps"));
    ck_assert_int_eq(json_dump_file(unordered, scratch_path("bad.json"), 0), 0);
    json_decref(unordered);
    assert_fails(SOLDER("verify", PLAIN, scratch_path("bad.json")), 1,
                 "bad.json: error: command 1 (mul)");
}
END_TEST
