#include "tests/gen/cli/fixture.h"

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"

static const char *edited(const char *old, const char *new)
{
    return scratch_file("new.solder", replaced(file_text(CASE_RULES), old, new));
}

TEST(a_diff_tells_which_nodes_changed_hands)
{
    const char *new = edited("rule rms_mul", "rule rms_mul priority 1");
    ck_assert_str_eq(output_of(SOLDER("diff", CASE_RULES, new, PLAIN,
                                      "tests/cases/early-reader-late-input.json")),
                     PLAIN ": no change, 1 command\n"
                           "tests/cases/early-reader-late-input.json: 3 -> 4 commands (+1)\n"
                           "  add_rms_mul  fires 1 -> 0\n"
                           "  rms_mul      fires 0 -> 1\n"
                           "  once: add_rms_mul -> unfused add + rms_mul, at add 't2' (tensor 2)\n"
                           "1 of 2 plans changed: 4 -> 5 commands (+1)\n");
}
END_TEST

TEST(other_arguments_are_a_change_though_the_counts_are_not)
{
    const char *new = edited("eps = n.eps", "eps = 2 * n.eps");
    const Outcome outcome = SOLDER("diff", CASE_RULES, new, MODEL, "--exit-code");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "(+0)\n  57 times: rms_mul passes other arguments, first at");
    assert_contains(
        output_of(SOLDER("diff", CASE_RULES, new, MODEL, "--exit-code", "--disable", "rms_mul")),
        "no change");
}
END_TEST

TEST(the_built_in_rules_can_be_a_side)
{
    assert_contains(output_of(SOLDER("diff", CASE_RULES, "built-in", PLAIN)),
                    "rms_mul -> norm_scale");
    assert_fails(SOLDER("diff", "built-in", "built-in", PLAIN, "--disable", "nothing"), 2,
                 "nothing");
    assert_fails(SOLDER("diff", "built-in", "built-in", "missing.json"), 1,
                 "cannot read missing.json");
}
END_TEST
