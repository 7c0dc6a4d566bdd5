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

TEST(with_no_rules_it_rediscovers_norm_with_scale_and_gate_up)
{
    const char *rules = output_of(SOLDER("suggest", MODEL, "--no-rules"));
    assert_contains(rules, "    t1 = rms_norm(x)\n"
                           "    y  = mul(t1, w)\n"
                           "    generate(in x, in w: broadcast, out y)\n");
    assert_contains(rules, "    t1 = mul_mat(w, x)\n"
                           "    t2 = mul_mat(w_2, x)\n"
                           "    y  = swiglu(t1, t2)\n");
    ck_assert_msg(!strstr(rules, "mul_mat(w, t") && !strstr(rules, "mul_mat(w_2, t"), "%.1500s",
                  rules);
    const char *none = scratch_file("none.solder", "use ggml\n");
    ck_assert_str_eq(output_of(SOLDER("suggest", MODEL, "--rules", none)), rules);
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
    const Outcome tests = SOLDER("test", file, "--require-coverage");
    ck_assert_msg(tests.status == 0, "%.1500s", tests.out);
}
END_TEST

TEST(only_what_the_rules_in_force_leave_is_mined)
{
    const char *rules = output_of(SOLDER("suggest", MODEL));
    ck_assert_msg(!strstr(rules, "swiglu"), "%.1500s", rules);
    assert_contains(output_of(SOLDER("suggest", MODEL, "--disable", "gate_up", "--disable",
                                     "sibling_products", "--disable", "packed_gate_up", "--disable",
                                     "lone_product", "--disable", "product_tail")),
                    "rule mul_mat_mul_mat_swiglu");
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
