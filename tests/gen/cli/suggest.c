#include "tests/gen/cli/fixture.h"

#include <limits.h>
#include <stdlib.h>

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"
#define EXPERTS "tests/graphs/gpt-oss-20b.decode.json"

/* Returns how many commands the file says that its rules save. */
static long check_claims(const char *rules, const char *summary)
{
    long saved = 0, last = LONG_MAX;
    for (const char *at = rules; (at = strstr(at, "/// Fires ")); at++) {
        const long fires = strstr(at, "once") == at + strlen("/// Fires ")
                               ? 1
                               : strtol(at + strlen("/// Fires "), NULL, 10);
        const long commands = strtol(strstr(at, "saves ") + strlen("saves "), NULL, 10);
        const char *name = strstr(at, "\nrule ") + strlen("\nrule ");
        const char *row = strstr(summary, TEXT("\n%.*s ", (int)strcspn(name, " "), name));
        ck_assert_ptr_nonnull(row);
        ck_assert_int_eq(strtol(strchr(row, ' '), NULL, 10), fires);
        ck_assert_int_le(commands, last);
        saved += last = commands;
    }
    return saved;
}

TEST(with_no_rules_groups_grow_around_products)
{
    const char *rules = output_of(SOLDER("suggest", MODEL, "--no-rules"));
    assert_contains(rules, "    t1 = swiglu(gate, up)\n"
                           "    t2 = mul_mat(w, t1)\n"
                           "    y  = add(t2, b)\n"
                           "    generate(in w: any, in gate, in up, in b, out y)\n");
    assert_contains(rules, "rule rms_norm_to_set_rows {");
    const char *none = scratch_file("none.solder", "use ggml\n");
    ck_assert_str_eq(output_of(SOLDER("suggest", MODEL, "--rules", none)), rules);
}
END_TEST

TEST(a_product_of_many_tokens_is_not_generated)
{
    const char *graph = "tests/graphs/gpt2-f16.prefill-nofa.json";
    const char *rules = output_of(SOLDER("suggest", graph, "--no-rules"));
    assert_contains(rules, "emit mul_mat_add");
    ck_assert_ptr_null(strstr(rules, "generate(in w: any"));
}
END_TEST

TEST_EACH(the_rules_save_what_they_claim_and_their_tests_pass, 2)
{
    const char *placed = _i ? "--placed" : NULL;
    const char *rules = output_of(SOLDER("suggest", EXPERTS, "--no-rules", "--top", "6", placed));
    const char *file = scratch_file("new.solder", rules);
    const char *summary = output_of(SOLDER("plan", EXPERTS, "--rules", file, placed));
    const long saved = check_claims(rules, summary);
    const long nodes = strtol(strstr(summary, "decode: ") + strlen("decode: "), NULL, 10);
    ck_assert_int_gt(saved, 200);
    assert_contains(summary, TEXT("-> %ld commands", nodes - saved));
    assert_contains(output_of(SOLDER("check", file)), "6 rules, nothing found");
    output_of(SOLDER("fmt", "--check", file));
#ifndef __SANITIZE_ADDRESS__ /* under which the trials take minutes */
    const Outcome tests = SOLDER("test", file, "--require-coverage");
    ck_assert_msg(tests.status == 0, "%.1500s", tests.out);
#endif
}
END_TEST

/* Twice over: a norm with its scale, a lone `scale`, and a product with its bias. */
#define SANDWICH "tests/gen/cli/lone-scale.json"

static const char *halves(void)
{
    return scratch_file(
        "halves.solder",
        "use ggml\n"
        "rule my_norm priority 3 { y = mul(rms_norm(x), w) generate(in x, in w, out y) }\n"
        "rule my_product { y = add(mul_mat(w, x), b) generate(in w, in x, in b, out y) }");
}

TEST(a_lone_node_joins_the_fused_groups_on_both_sides)
{
    const char *rules = output_of(SOLDER("suggest", SANDWICH, "--rules", halves()));
    assert_contains(rules, "// With these rules added, 6 commands become 2.\n");
    assert_contains(
        rules, "/// It joins my_norm + scale + my_product.\nrule rms_norm_to_add priority 3 {");
    const char *more = scratch_file("more.solder", rules);
    assert_contains(output_of(SOLDER("plan", SANDWICH, "--rules", halves(), "--rules", more)),
                    "-> 2 commands");
    assert_contains(output_of(SOLDER("suggest", SANDWICH, "--rules", halves(), "--rules", more)),
                    "// No rule was found that saves a command.\n// Searched: ");
}
END_TEST

TEST(it_adds_to_the_library_and_says_what_it_left_out)
{
    const char *graph = "tests/graphs/1.0/kimi-linear-moe.decode.json";
    const char *all = output_of(SOLDER("suggest", graph, graph));
    assert_contains(all, "/// It joins ");
    ck_assert_ptr_null(strstr(all, "--top"));
    const long fewest = strtol(strstr(all, "become ") + strlen("become "), NULL, 10);
    assert_contains(output_of(SOLDER("suggest", graph, graph, "--top", "1")),
                    TEXT("// A larger --top would leave %ld.\n", fewest));
}
END_TEST

TEST(a_rule_starts_from_the_commands_of_chosen_nodes)
{
    const char *rule =
        output_of(SOLDER("suggest", SANDWICH, "--rules", halves(), "--nodes", "6,5"));
    assert_contains(rule, "/// Fires 2 times in 1 graph, and saves 2 commands");
    assert_contains(rule, "    t1 = rms_norm(x)\n    t2 = mul(t1, w)\n    y  = scale(t2)\n");
    assert_fails(SOLDER("suggest", SANDWICH, "--nodes", "6,"), 2, "--nodes needs numbers");
    assert_fails(SOLDER("suggest", SANDWICH, "--nodes", "99"), 1, "there is no tensor 99");
    assert_fails(SOLDER("suggest", SANDWICH, "--nodes", "0"), 1, "computes nothing");
    assert_fails(SOLDER("suggest", SANDWICH, "--no-rules", "--nodes", "4,6"), 1, "not connected");
}
END_TEST

/* Only context steps connect the rope of q with the stores of k and v in its group. */
TEST(the_chosen_nodes_stand_alone_if_their_commands_make_no_rule)
{
    const char *rule = output_of(
        SOLDER("suggest", "tests/graphs/qwen3.5-0.8b.decode.json", "--nodes", "283,256,283"));
    assert_contains(rule, "so this has only the nodes named");
    assert_contains(rule, "rule rope_flash_attn_ext ");
    ck_assert_ptr_null(strstr(rule, "It joins"));
}
END_TEST

TEST(an_emitted_kernel_is_told_where_the_views_between_its_steps_lie)
{
    const char *graph = "tests/graphs/mamba2-130m.decode.json";
    const char *rule = output_of(SOLDER("suggest", graph, "--no-rules", "--nodes", "36,45"));
    assert_contains(rule, "/// Fires 24 times");
    assert_contains(rule, "y_x_view_offset = y_x_view.offset");
    assert_contains(output_of(SOLDER("check", scratch_file("new.solder", rule))), "nothing found");
}
END_TEST

TEST(what_happens_once_is_no_rule_and_the_file_is_still_valid)
{
    const char *rules = output_of(SOLDER("suggest", PLAIN, "--no-rules"));
    assert_contains(output_of(SOLDER("check", scratch_file("new.solder", rules))), "0 rules");
    assert_contains(output_of(SOLDER("suggest", PLAIN, PLAIN, "--no-rules")),
                    "Fires 2 times in 2 graphs");
}
END_TEST

TEST(what_the_guards_refuse_is_not_suggested)
{
    const char *graph = "tests/cases/needs-old-and-new-input.json";
    const char *rules = output_of(SOLDER("suggest", graph, graph, "--no-rules"));
    ck_assert_msg(!strstr(rules, "rule rms_norm_mul"), "%.1500s", rules);
}
END_TEST
