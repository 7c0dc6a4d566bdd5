#include "tests/gen/cli/fixture.h"

#include <jansson.h>

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"
#define CASE(name) ("tests/cases/" name ".json")
#define EXPLAIN_CASE(...) output_of(SOLDER("explain", "--rules", CASE_RULES, __VA_ARGS__))
#define EXPLAIN_WITH(rules, ...) \
    output_of(SOLDER("explain", "--rules", scratch_file("my.solder", rules), __VA_ARGS__))

#define assert_lacks(text, part) \
    ck_assert_msg(!strstr(text, part), "did not expect \"%s\" in:\n%.1500s", part, text)

TEST(a_refusal_has_its_line_its_witness_and_a_mend)
{
    ck_assert_str_eq(EXPLAIN_CASE(CASE("second-reader"), "--rule", "rms_mul"),
                     "rms_mul did not fire\n"
                     "  " CASE_RULES ":5:9: refused once by outside-reader\n"
                     "    5 |     n = rms_norm(x)\n"
                     "      |         ^~~~~~~~~~~\n"
                     "    why:  n = rms_norm 't2' (tensor 2) is also read by neg 't4' (tensor 4)\n"
                     "    at:   rms_norm 2, mul 3\n"
                     "    mend: add `out n`, so that the kernel stores it\n");
    ck_assert_str_eq(EXPLAIN_CASE(PLAIN, "--rule", "rms_mul"), "rms_mul fired once\n");
}
END_TEST

static const struct {
    const char *graph, *option, *words;
} WITNESSES[] = {
    {CASE("reader-through-view"), NULL, "takes bytes [256, 512) through view 't4'"},
    {CASE("intermediate-is-output"), NULL, "is an output of the graph"},
    {CASE("in-place-on-state"), NULL, "writes bytes [0, 1024) of x = leaf 't0'"},
    {CASE("operand-is-the-intermediate"), NULL, "`in w` would read n = rms_norm 't2'"},
    {CASE("two-matches-one-node"), NULL, "went to another match of mm_add"},
    {CASE("delta-net-takeover"), NULL, "rule gdn_selected, which covers 7 nodes against 2"},
    {CASE("two-groups-one-cycle"), NULL, "-> sqr 't1' (tensor 1) in a group of sqr_add -> z = neg"},
    {CASE("placed-output-on-input"), "--placed", "shares its bytes [0, 256) with x = neg 't1'"},
    {CASE("placed-output-on-input"), "--placed", "add `reuses(x)` to `out y`"},
    {CASE("attribute-not-mentioned"), NULL,
     "inner.bias is 0, but scale 't1' (tensor 1) has bias = 1"},
    {CASE("half-weight"), NULL, "takes f16, add that to the types of `in w`"},
    {CASE("strided-input"), NULL, "add `rows` to `in x`"},
    {CASE("bias-is-broadcast"), NULL, "has shape [32], repeated to [32, 4]"},
    {CASE("empty-tensors"), NULL, "rms_mul did not fire"},
};

TEST_EACH(each_guard_names_its_witness, COUNT_OF(WITNESSES))
{
    assert_contains(EXPLAIN_CASE(WITNESSES[_i].graph, WITNESSES[_i].option), WITNESSES[_i].words);
}
END_TEST

TEST(a_false_condition_shows_its_values_once_for_all_layers)
{
    const char *answer = EXPLAIN_WITH(RMS_MUL("    where w.ne[0] > x.ne[0] + n.eps\n"), MODEL);
    assert_contains(answer, "my.solder:6:11: missed 113 times\n");
    assert_contains(answer, "is false: w.ne[0] is 1024, x.ne[0] is 1024, n.eps is 1e-06\n");
    assert_contains(answer, "and 108 more\n");
}
END_TEST

TEST(a_chain_that_is_too_short_is_measured)
{
    const char *rule =
        "use ggml rule r { y = mul{2,4}(x, terms) generate(in x, in terms: broadcast, out y) }";
    assert_contains(EXPLAIN_WITH(rule, PLAIN),
                    "a chain of at least 2, but the longest has 1 and ends in mul 't3'");
    assert_contains(EXPLAIN_WITH(replaced(rule, "{2,4}", "{1,4}"), PLAIN), "r fired once");
}
END_TEST

TEST(following_the_advice_makes_the_rule_fire)
{
    const char *rule = "use ggml\nrule r {\n s = add(a, b)\n y = rms_norm(s)\n"
                       " emit k(in a, in b, out y, eps = y.eps)\n}\n";
    const char *answer = EXPLAIN_WITH(rule, MODEL);
    assert_contains(answer, "refused 55 times by outside-reader");
    assert_contains(answer, "add `out s`");
    ck_assert_str_eq(EXPLAIN_WITH(replaced(rule, "out y", "out s, out y"), MODEL),
                     "r fired 56 times\n");
}
END_TEST

TEST(a_larger_form_is_told_of_where_a_smaller_one_fired)
{
    const char *answer = EXPLAIN_WITH("use ggml\nrule r {\n s = add?(a, b)\n y = rms_norm(s)\n"
                                      " generate(in a, in b, out y)\n}\n",
                                      MODEL);
    assert_contains(answer, "note: a smaller form fired there, on rms_norm 45\n");
    assert_contains(answer, "`s = t or ...`, and add `out t`");
}
END_TEST

TEST(a_view_in_between_is_pointed_out)
{
    const char *rule = "use ggml\nrule r {\n y = rms_norm(mul_mat(w, x))\n"
                       " emit k(in w: any, in x, out y, eps = y.eps)\n}\n";
    const char *answer = EXPLAIN_WITH(rule, MODEL, "--rule", "r");
    assert_contains(answer, "the rule has mul_mat here, but the graph has reshape 'Qcur-0'");
    assert_contains(answer, "`reshape*(...)`");
}
END_TEST

TEST(commuted_and_smaller_forms_are_not_counted)
{
    const char *rule = "use ggml\nrule r {\n y = mul?(rms_norm(add(a, b), eps = _), w)\n"
                       " emit k(in a, in b, in w, out y)\n}\n";
    const char *graph = CASE("early-reader-late-input");
    assert_contains(EXPLAIN_WITH(rule, graph, "--json"), "\"fired\":0,\"refused\":1,");
    assert_contains(output_of(SOLDER("plan", graph, "--rules", scratch_path("my.solder"))),
                    " 0  1 outside-reader\n");
    assert_contains(output_of(SOLDER("plan", MODEL)), "\nattention_inputs           28\n");
}
END_TEST

TEST(a_partly_overwritten_value_is_not_said_to_be_read)
{
    const char *rule = "use ggml\nrule r {\n n = neg(x)\n y = set_rows(v, rows, n)\n"
                       " emit k(in x, in v, in rows: i64, out y)\n}\n";
    const char *graph = "tests/gen/cli/partly-overwritten.json";
    assert_contains(EXPLAIN_WITH(rule, graph),
                    "n = neg '\\x1b[2J' (tensor 3) is only partly overwritten by y = set_rows");
}
END_TEST

TEST(a_node_tells_who_has_it_and_who_lost_it)
{
    const char *answer = output_of(SOLDER("explain", MODEL, "--node", "ffn_gate-0"));
    assert_contains(answer, "mul_mat 'ffn_gate-0' (tensor 49), f32[3072], is fused by gate_up");
    assert_contains(answer, "sibling_products did not fire here\n  refused once by coverage");
    assert_lacks(answer, "residual_norm");
    ck_assert_str_eq(answer, output_of(SOLDER("explain", MODEL, "--node", "49")));
    assert_contains(EXPLAIN_CASE(CASE("second-reader"), "--node", "2"), "add `out n`");
}
END_TEST

TEST(a_rule_that_was_never_tried_says_why)
{
    assert_contains(EXPLAIN_CASE(PLAIN, "--rule", "softcap"), "the graph has no scale");
    assert_contains(EXPLAIN_CASE(PLAIN, "--disable", "rms_mul"),
                    "rms_mul did not fire: it is disabled");
    assert_contains(EXPLAIN_CASE(MODEL, "--rule", "rms_mul", "--node", "49"),
                    "none of its steps is mul_mat");
    assert_contains(EXPLAIN_CASE(MODEL, "--rule", "mm_add", "--node", "49"),
                    "to be read by add, but it is read by swiglu");
}
END_TEST

TEST(json_holds_the_same_answer)
{
    json_t *answer = json_loads(
        EXPLAIN_CASE(CASE("cycle-through-outside-node"), "--rule", "sqr_add", "--json"), 0, NULL);
    const char *guard;
    int line, count, stop, z;
    ck_assert_int_eq(json_unpack(answer, "{s:[{s:[{s:s, s:i, s:i, s:[i!], s:{s:i}}!]}!]}", "rules",
                                 "entries", "guard", &guard, "line", &line, "count", &count,
                                 "cycle", &stop, "values", "z", &z),
                     0);
    ck_assert_str_eq(guard, "ordering");
    ck_assert(line == 35 && count == 1 && stop == 2 && z == 2);
    json_decref(answer);
}
END_TEST

TEST(an_unknown_rule_or_tensor_is_wrong_usage)
{
    assert_fails(SOLDER("explain", PLAIN, "--rule", "gate_upp"), 2, "did you mean 'gate_up'?");
    assert_fails(SOLDER("explain", PLAIN, "--node", "4"), 2, "the graph has 4");
    assert_fails(SOLDER("explain", MODEL, "--node", "ffn_gat-0"), 2, "did you mean 'ffn_gate-0'?");
}
END_TEST
