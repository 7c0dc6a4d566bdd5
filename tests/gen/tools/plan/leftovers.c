#include "tests/gen/tools/plan/fixture.h"

#include <stdlib.h>
#include <string.h>

TEST(one_layer_stands_for_all)
{
    const char *left = output_of(SOLDER("plan", MODEL, "--rules", CASE_RULES, "--left"));
    ck_assert_uint_le(occurrences(left, ": flash_attn_ext"), 3);
    assert_contains(left, " times: flash_attn_ext '__fattn__-");
    assert_contains(left, "    k        f16[128, 256, 8] with nb = [2, 2048, 256, 1048576], "
                          "permute of view of leaf 'cache_k_l");
    assert_contains(left, "    with     scale = 0.08838835, prec = prec_f32\n");
    assert_contains(left, ", in rms_mul\n");

    size_t nodes = 0;
    for (const char *line = left; *line != '\n'; line = strchr(line, '\n') + 1)
        nodes += *line == ' ' ? 0 : *line == 'o' ? 1 : strtoul(line, NULL, 10);
    ck_assert_uint_eq(nodes, 426 - 141); /* commands, less fused groups */
}
END_TEST

TEST(a_fused_graph_has_nothing_left_and_names_stay_text)
{
    assert_contains(output_of(SOLDER("plan", CASE("plain"), "--left")), "No node is left unfused.");
    const char *left = output_of(SOLDER("plan", HOSTILE, "--left", "--limit", "0"));
    assert_contains(left, "\\x1b");
    ck_assert_ptr_null(strchr(left, '\033'));
}
END_TEST

TEST(the_page_starts_a_rule_from_each_neighbor)
{
    const char *page = scratch_path("plan.html");
    output_of(SOLDER("plan", CASE("plain"), "--limit", "0", "--html", page));
    assert_query(page, "string(//*[@class='left'][1]/summary)",
                 "once rms_norm 't2' (tensor 2), f32[64, 4]");
    assert_query(page, "//*[@class='left']//code/text()",
                 "solder suggest GRAPH --nodes 2,3\nsolder suggest GRAPH --nodes 3,2");
}
END_TEST
