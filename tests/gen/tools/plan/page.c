#include "tests/gen/tools/plan/fixture.h"

#include <stdlib.h>

#define PAGE_OF(...) page_from(SOLDER("plan", "--html", scratch_path("plan.html"), __VA_ARGS__))
#define CASE_PAGE(name) PAGE_OF(CASE(name), "--rules", CASE_RULES)

static const char *page_from(Outcome outcome)
{
    assert_contains(output_of(outcome), ", verified\n");
    return scratch_path("plan.html");
}

static void assert_boxes(const char *page, const char *kind, const char *lines)
{
    assert_query(page, TEXT("//svg/g[@class='%s']/text/text()", kind), lines);
}

TEST(the_totals_and_fires_are_the_plan_s)
{
    const char *page = PAGE_OF(MODEL, "--rules", CASE_RULES);
    assert_query(page, "string(//ul[@class='totals']/li[2])", "651 compute nodes");
    assert_query(page, "string(//ul[@class='totals']/li[3])", "426 commands left");
    assert_query(page, "string(//ul[@class='totals']/li[4])", "141 fused groups");
    assert_query(page, "string(//ul[@class='totals']/li[5])", "169 values fused away");
    assert_query(page, "//tr[td='gate_up']/td/text()", "28\n84\n28");
    assert_query(page, "string(//*[@id='rule-gate_up']/h3)", "gate_up fired 28 times");
}
END_TEST

TEST(a_group_is_drawn_with_its_inputs_and_what_it_stores)
{
    const char *page = CASE_PAGE("plain");
    assert_boxes(page, "fused", "n = rms_norm\nf32[64, 4]\n#2 t2");
    assert_boxes(page, "stored", "y = mul\nf32[64, 4]\n#3 t3");
    assert_boxes(page, "leaf", "x = input\nf32[64, 4]\n#0 t0\nw = leaf\nf32[64]\n#1 t1\noutput");
    assert_query(page, "count(//svg/path[@class='tip'])", "4");
}
END_TEST

TEST(the_reader_of_a_cache_write_is_the_one_after_it)
{
    assert_boxes(CASE_PAGE("cache-write-then-read"), "outside", "mul_mat\nunfused\n#10 t10");
}
END_TEST

TEST(a_refusal_has_its_guard_its_witness_and_its_line)
{
    const char *page = CASE_PAGE("second-reader");
    assert_query(page, "string(//*[@class='refusal']//span)", "outside-reader");
    assert_query(page, "contains(//*[@class='refusal']/p, \"neg 't4'\")", "true");
    assert_query(page, "contains(//*[@class='refusal']/pre, 'n = rms_norm(x)')", "true");
    assert_query(page, "count(//figure)", "0");
    assert_query(CASE_PAGE("plain"), "count(//*[@class='refusal'])", "0");
}
END_TEST

TEST(a_rule_and_its_patterns_stand_beside_its_own_stretch_of_the_c)
{
    const char *rules = scratch_file("two.solder", "use ggml\n"
                                                   "pattern unused(x) = neg(x)\n"
                                                   "pattern square(x) = sqr(x)\n"
                                                   "rule first { y = sin(square(x))\n"
                                                   "    generate(in x, out y) }\n"
                                                   "rule second { y = cos(abs(x))\n"
                                                   "    emit second(in x, out y) }\n");
    const char *page = PAGE_OF(CASE("plain"), "--rules", rules);
    const char *source = "//*[@id='rule-first']//*[@class='source']";
    assert_query(page, TEXT("%s/h5/text()", source), "two.solder:4\ntwo.solder:3");
    assert_query(page, TEXT("string(%s/pre[2])", source), "pattern square(x) = sqr(x)");
    assert_query(page, "//*[@class='generated']/h5/text()", "fusion.c\nfusion_kernels.c\nfusion.c");

    const char *query = "string(//*[@id='rule-first']//*[@class='generated']/pre)";
    const char *shown =
        output_of(SOLDER_WITH((Setup){.program = "xmllint"}, "--xpath", query, page));
    output_of(SOLDER("gen", rules, "-o", scratch_path("c")));
    assert_contains(file_text(scratch_path("c/fusion.c")), shown);
    assert_contains(shown, "OP_SIN");
    ck_assert_ptr_null(strstr(shown, "OP_COS"));
}
END_TEST

TEST(the_built_in_rules_need_no_compiler_and_show_the_c_that_ships)
{
    const char *page = PAGE_OF(MODEL);
    const char *linked = file_text(page);
    setenv("CC", "false", true);
    ck_assert(strcmp(file_text(PAGE_OF(MODEL)), linked) == 0);

    const char *query = "string(//section//*[@class='generated']/pre)";
    const char *shown =
        output_of(SOLDER_WITH((Setup){.program = "xmllint"}, "--xpath", query, page));
    ck_assert_uint_gt(strlen(shown), 100);
    ck_assert_ptr_nonnull(strstr(file_text(BUILD_DIR "/rules/fusion.c"), shown));
}
END_TEST

static size_t two_widths(size_t norm)
{
    return norm % 4 == 3 ? 32 : 64;
}

TEST(groups_that_are_alike_are_drawn_once)
{
    const char *page = PAGE_OF(norms_graph(2000, two_widths), "--rules", CASE_RULES);
    assert_query(page, "//figcaption/b/text()", "1500 times\n500 times");
    assert_query(page, "//li[@class='repeat']/b/text()", "500 times");
}
END_TEST

static size_t all_different(size_t norm)
{
    return norm + 1;
}

TEST(a_rule_s_drawings_are_bounded_and_the_rest_counted)
{
    const char *page = PAGE_OF(norms_graph(2000, all_different), "--rules", CASE_RULES);
    assert_query(page, "count(//figure)", "100");
    assert_query(page, "count(//details//figure)", "96");
    assert_contains(file_text(page), "The last 1900 are left out");
}
END_TEST

TEST(hostile_names_and_comments_stay_text_in_the_page)
{
    const char *rules =
        scratch_file("<img>.solder", "use ggml\n"
                                     "/// </pre><script>x</script> /* \"\n"
                                     "rule r { n = rms_norm(x) // <img> &lt;\n"
                                     "    y = mul(n, w)\n"
                                     "    generate(in x, in w: broadcast, out y) }");
    const char *page = PAGE_OF(HOSTILE, "--rules", rules);
    assert_query(page, "count(//script | //img | //@onclick | //@src)", "0");
    assert_query(page, "string(//h1)", "</title><script>x</script>&lt;%s\\N");
    assert_query(page, "string(//*[@class='source']/h5)", "<img>.solder:3");
    assert_query(page, "string(//*[@class='source']/pre/i)", "/// </pre><script>x</script> /* \"");
    assert_query(page, "string(//text[starts-with(., '#0')])", "#0 </svg><script>x</script>");
    assert_query(page, "contains(//*[@class='refusal'], '<img src=x>')", "true");
}
END_TEST

TEST(every_link_stays_within_the_page)
{
    const char *page = PAGE_OF("tests/graphs/qwen3.5-0.8b.decode.json", "--placed");
    assert_query(page, "count(//@href) > 10", "true");
    assert_query(page, "count(//@href[not(substring(., 2) = //@id)] | //@src | //script)", "0");
}
END_TEST

TEST(a_failure_leaves_the_old_page_and_prints_no_summary)
{
    const char *page = scratch_file("out/plan.html", "old");
    assert_fails(SOLDER("plan", scratch_file("bad.json", "{"), "--html", page), 1, "bad.json");
    assert_fails(SOLDER("plan", MODEL, "--html", scratch_path("out/no/plan.html")), 1,
                 "cannot write");
    assert_fails(SOLDER("plan", MODEL, "--html", page, "--repeat", "2"), 2, "--repeat");
    ck_assert_str_eq(file_text(page), "old");
    ck_assert_uint_eq(entry_count(scratch_path("out")), 1);
}
END_TEST

TEST(a_dash_sends_the_page_to_the_standard_output)
{
    const char *printed_page = output_of(SOLDER("plan", CASE("plain"), "--html", "-"));
    ck_assert(strcmp(printed_page, file_text(PAGE_OF(CASE("plain")))) == 0);
}
END_TEST
