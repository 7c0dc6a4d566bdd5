#include "tests/gen/tools/plan/fixture.h"

#define DOT_OF(...) output_of(SOLDER("plan", "--dot", __VA_ARGS__))

/* Graphviz must have nothing to say about it. */
static const char *drawn(const char *dot)
{
    const Setup graphviz = {.program = "dot", .input = dot};
    return scratch_file("plan.svg", output_of(SOLDER_WITH(graphviz, "-Tsvg")));
}

TEST(a_group_is_one_box_and_what_it_fuses_away_is_in_italics)
{
    const char *svg = drawn(DOT_OF(CASE("plain"), "--rules", CASE_RULES));
    assert_query(svg, "count(//*[@class='node'])", "1");
    assert_query(svg, "//*[@font-weight='bold']/text()", "rms_mul");
    assert_query(svg, "//*[@font-style='italic']/text()", "rms_norm\nf32[64, 4]\n#2 t2");

    svg = drawn(DOT_OF(CASE("plain"), "--rules", CASE_RULES, "--disable", "rms_mul"));
    assert_query(svg, "count(//*[@class='node'])", "2");
    assert_query(svg, "count(//*[@font-style='italic'])", "0");
}
END_TEST

TEST(a_cache_write_follows_the_old_reader_and_feeds_the_new_one)
{
    const char *dot = DOT_OF(CASE("cache-write-then-read"), "--rules", CASE_RULES);
    assert_contains(dot, "g0 -> g1 [style=dashed]\n");
    assert_contains(dot, "g1 -> g2\n");
    ck_assert_uint_eq(occurrences(dot, " -> "), 2);
}
END_TEST

TEST_EACH(a_model_s_layers_are_drawn_once, 4)
{
    static const char *const MODELS[] = {MODEL, "tests/graphs/qwen3.5-0.8b.prefill.json",
                                         "tests/graphs/gpt-oss-20b.decode.json",
                                         "tests/graphs/mamba2-130m.decode.json"};
    const char *dot = DOT_OF(MODELS[_i]);
    assert_contains(dot, "[dir=back]");
    const size_t boxes = occurrences(dot, "<table ");
    ck_assert_uint_lt(boxes, 120);
    assert_query(drawn(dot), "count(//*[@class='node'])", TEXT("%zu", boxes));
}
END_TEST

TEST(reused_addresses_add_only_the_arrows_that_others_do_not_imply)
{
    const char *dot = DOT_OF(MODEL, "--placed");
    ck_assert_uint_gt(occurrences(dot, "[style=dashed]"), 0);
    ck_assert_uint_lt(occurrences(dot, " -> "), 2 * occurrences(dot, "<table "));
}
END_TEST

TEST(hostile_names_stay_text_in_graphviz)
{
    const char *svg = drawn(DOT_OF(HOSTILE));
    assert_query(svg, "count(//*[@class='node'])", "4");
    assert_query(svg, "string(//*[starts-with(text(), '#2')])", "#2 \\N\\G\"&amp;]>\\");
    assert_query(svg, "string(//*[starts-with(text(), '#5')])", "#5 -->}\\xe2\\x80\\xae");
    assert_query(svg, "count(//*[starts-with(text(), '</title><script>x</script>&lt;%s\\N')])",
                 "1");
}
END_TEST

TEST(only_one_option_may_have_the_standard_output)
{
    assert_fails(SOLDER("plan", MODEL, "--dot", "--json"), 2, "--json and --dot cannot share");
    assert_fails(SOLDER("plan", MODEL, "--dot", "--html", "-"), 2, "--dot and --html - cannot");
}
END_TEST
