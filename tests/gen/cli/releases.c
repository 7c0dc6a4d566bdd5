/* Releases, unknown types and a user's additions to the table, as the command shows them. */
#include "tests/gen/cli/fixture.h"

#include <string.h>

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"

static const char *plain_of(const char *release)
{
    return scratch_file(TEXT("%s.json", release),
                        replaced(file_text(PLAIN), "\"0.12.0\"", TEXT("\"%s\"", release)));
}

TEST(a_newer_release_is_planned_with_one_warning)
{
    output_of(SOLDER("plan", plain_of("1.0.0")));

    const char *newer = plain_of("1.1.0");
    const Outcome outcomes[] = {SOLDER("plan", newer), SOLDER("suggest", newer, newer)};
    assert_contains(outcomes[0].out, "2 compute nodes -> 1 command, verified");
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        ck_assert_int_eq(outcomes[i].status, 0);
        ck_assert_uint_eq(occurrences(outcomes[i].err, "warning: ggml 1.1.0 is newer than"), 1);
    }
}

TEST(a_release_that_is_too_old_is_refused_by_name)
{
    const char *plan = scratch_file("plan", output_of(SOLDER("plan", plain_of("0.9.1"), "--json")));
    const char *message = "ggml 0.8.3 is too old: the op table starts at 0.9.0";
    assert_fails(SOLDER("plan", plain_of("0.8.3")), 1, message);
    assert_fails(SOLDER("verify", plain_of("0.8.3"), plan), 1, message);
}

static const char *all_skipped(const char *release)
{
    const char *text = file_text(plain_of(release));
    text = replaced(text, "\"RMS_NORM\"", "\"RMS_NORM\",\"skip\":true");
    return scratch_file("skipped.json", replaced(text, "\"MUL\"", "\"MUL\",\"skip\":true"));
}

TEST(a_graph_with_nothing_to_compute_is_never_verified)
{
    const char *plan = scratch_file(
        "plan", "{\"format\":\"solder-plan\",\"version\":1,\"groups\":[],\"commands\":[]}");
    assert_fails(SOLDER("plan", all_skipped("0.9.6")), 1, "it has 2 nodes marked \"skip\"");
    assert_fails(SOLDER("verify", all_skipped("0.9.6"), plan), 1, "has nothing to compute");

    assert_contains(output_of(SOLDER("plan", all_skipped("0.9.5"))), "2 compute nodes -> 1");
    ck_assert_int_eq(SOLDER("verify", all_skipped("0.9.5"), plan).status, 1);
}

TEST(a_graph_of_empty_tensors_has_a_plan_that_is_not_called_verified)
{
    const char *graph = "tests/cases/empty-tensors.json";
    const char *plan = scratch_file("plan", output_of(SOLDER("plan", graph, "--json")));
    assert_contains(output_of(SOLDER("plan", graph)), "0 commands, nothing to compute\n");
    assert_contains(output_of(SOLDER("verify", graph, plan)), "0 commands, nothing to compute\n");
}

static size_t command_count(const char *graph, const char *flag)
{
    const char *plan = output_of(SOLDER("plan", graph, "--json", flag));
    output_of(SOLDER("verify", graph, scratch_file("plan", plan)));
    return occurrences(plan, "\"kernel\"");
}

TEST_EACH(an_unknown_type_costs_only_the_nodes_that_touch_it, 3)
{
    const char *flag = (const char *[]){NULL, "--placed", "--arena"}[_i];
    const char *text = file_text(MODEL);
    const char *weight = strstr(text, "\"blk.3.ffn_up.weight\"");
    const char *strange = TEXT("%.*s%s", (int)(weight - text), text,
                               replaced(weight, "\"type\":\"", "\"type\":\"new_"));
    const size_t known = command_count(MODEL, flag);
    const size_t unknown = command_count(scratch_file("strange.json", strange), flag);
    ck_assert_uint_gt(unknown, known);
    ck_assert_uint_le(unknown, known + 4);
}

TEST(explain_names_an_unknown_type_as_the_cause)
{
    const char *graph = scratch_file("g.json", replaced(file_text(PLAIN), "\"f32\"", "\"f31\""));
    const char *rules = scratch_file("r.solder", RMS_MUL(""));
    assert_contains(output_of(SOLDER("explain", graph, "--rules", rules, "--rule", "rms_mul")),
                    "touches a type that the op table lacks");
    assert_contains(output_of(SOLDER("explain", graph, "--node", "2")),
                    "is not fused: it touches a type");
}

static const char MEANINGS[] =
    "use ggml\n"
    "rule square { y = neg(o)  o = gated_delta_net(q, k, v, g, b, s)  where o.square_states\n"
    "              emit square(in q, in k, in v, in g, in b, in s, out y) }\n"
    "rule older { y = sqr(c)  c = clamp(neg(x), min = _, max = _)\n"
    "             where c.always_in_place, since(\"0.10\")  emit older(in x, out y) }\n"
    "rule turn { r = rope(x, p)  y = neg(r)  emit turn(in x, in p: i32, out y, r = r.attrs) }\n"
    "rule whole { r = rope(x, p)  y = sqr(r)\n"
    "             emit whole(in x, in p: i32, out y, r = r.attrs, t = r.no_truncation) }\n"
#define NET(states)                            \
    "q = input f32[8, 2]  g = input f32[1, 2]" \
    "  output neg(gated_delta_net(q, q, q, g, g, input f32[" states "]))"
#define CLAMPED "output sqr(clamp(neg(input f32[8])))"
#define ROPE(more) "r = rope(input f32[8], input i32[4], mode = " more ")"
    "test \"a\" { release \"0.15\"  " NET(
        "8, 8, 2") "  expect square fires }\n"
                   "test \"b\" { release \"0.14\"  " NET(
                       "128") "  expect square absent }\n"
                              "test \"c\" { " CLAMPED "  expect older fires }\n"
                              "test \"d\" { release \"1.0\"  " CLAMPED "  expect older absent }\n"
                              "test \"e\" { release \"0.9.11\"  " CLAMPED
                              "  expect older absent }\n"
                              "test \"f\" { release \"0.9.5\"  " ROPE(
                                  "40") "  output neg(r)  expect turn fires }\n"
                                        "test \"g\" { release \"0.9.4\"  " ROPE(
                                            "40") "  output neg(r)  expect turn refused domain }\n"
                                                  "test \"h\" { " ROPE(
                                                      "8, no_truncation = 1") "  output neg(r), "
                                                                              "sqr(rope(input "
                                                                              "f32[8],\n"
                                                                              "  input i32[1], "
                                                                              "no_truncation = 1)) "
                                                                              " expect turn "
                                                                              "refused domain  "
                                                                              "expect whole fires "
                                                                              "}\n";

TEST(rules_tell_meanings_apart_by_the_release_of_the_graph)
{
    const Outcome outcome = SOLDER("test", scratch_file("r.solder", MEANINGS), "--written-only");
    ck_assert_msg(strstr(outcome.out, "8 passed, 0 failed"), "%s%s", outcome.out, outcome.err);
}

static const char ADDITIONS[] =
    "use ggml\n"
    "type f6 { block = 4 bytes = 3 }\n"
    "op cube(x) { formula = x * x * x }\n"
    "extend op rms_norm { attr centered: i32(slot = 1, default = 0) }\n"
    "rule ours { n = rms_norm(x)  y = cube(mul(n, w))\n"
    "            emit ours(in x, in w: f6 broadcast, out y, eps = n.eps, c = n.centered) }\n"
    "rule unaware { n = rms_norm(x)  y = mul(n, w)  generate(in x, in w: broadcast, out y) }\n"
    "test \"a\" { output cube(mul(rms_norm(input f32[8], centered = 1), weight f6[8]))\n"
    "             expect ours fires }\n"
    "test \"b\" { output mul(rms_norm(input f32[8], centered = 1), weight f32[8])\n"
    "             expect unaware refused domain }\n"
    "test \"c\" { output mul(rms_norm(input f32[8]), weight f32[8])  expect unaware fires }\n";

static const char ADDED_GRAPH[] =
    "{\"format\":\"solder-graph\",\"version\":1,\"tensors\":["
    "{\"op\":\"NONE\",\"type\":\"f32\",\"ne\":[8],\"nb\":[4]},"
    "{\"op\":\"NONE\",\"type\":\"f6\",\"ne\":[8],\"nb\":[3]},"
    "{\"op\":\"RMS_NORM\",\"type\":\"f32\",\"ne\":[8],\"nb\":[4],\"src\":[0],\"params\":[0,1]},"
    "{\"op\":\"MUL\",\"type\":\"f32\",\"ne\":[8],\"nb\":[4],\"src\":[2,1]},"
    "{\"op\":\"CUBE\",\"type\":\"f32\",\"ne\":[8],\"nb\":[4],\"src\":[3],\"output\":true}]}";

TEST(a_rule_file_adds_an_op_a_type_and_an_attribute)
{
    const char *rules = scratch_file("r.solder", ADDITIONS);
    const char *graph = scratch_file("g.json", ADDED_GRAPH);
    assert_contains(output_of(SOLDER("plan", graph)), "3 compute nodes -> 3 commands");
    assert_contains(output_of(SOLDER("plan", graph, "--rules", rules, "--json")),
                    "\"scalars\":{\"eps\":0.0,\"c\":1}");
    const Outcome outcome = SOLDER("test", rules, "--written-only");
    ck_assert_msg(strstr(outcome.out, "passed, 0 failed (3 written"), "%s%s", outcome.out,
                  outcome.err);
    output_of(SOLDER("gen", "rules", rules, "-o", scratch_path("")));
}

TEST(names_that_a_user_took_before_the_table_stay_the_users)
{
    const char *rules =
        scratch_file("r.solder", "use ggml\nop swiglu_clamp(a, b) { attr cap: f32(slot = 3) }\n"
                                 "pattern sigmoid_back(x) = neg(x)\n"
                                 "rule r { y = swiglu_clamp(sigmoid_back(a), b)\n"
                                 "         emit r(in a, in b, out y, cap = y.cap) }\n");
    const Outcome outcome = SOLDER("gen", rules, "-o", scratch_path(""));
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    assert_contains(outcome.err, "this replaces the table's own 'swiglu_clamp'");

    assert_fails(SOLDER("gen", scratch_file("old.solder", "use ggml\nop swiglu(a, b)\n"), "-o",
                        scratch_path("")),
                 1, "'swiglu' is defined twice");
}
