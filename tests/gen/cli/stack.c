/* Rules that stack on the library. */
#include "tests/gen/cli/fixture.h"

#define MODEL "tests/graphs/qwen3-0.6b.decode.json"

/* It replaces a rule whose file has a pattern that no other rule uses. */
static const char *own_rules(void)
{
    return scratch_file("mine.solder", "use ggml\n"
                                       "rule gate_up {\n"
                                       "    y = swiglu(g, mul_mat(w, x))\n"
                                       "    emit my_gate(in g, in w: any, in x, out y)\n"
                                       "}\n");
}

TEST(a_rule_of_the_same_name_replaces_the_librarys_and_says_so)
{
    const Outcome outcome = SOLDER("diff", "--rules", "built-in", "--new", own_rules(), MODEL);
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err,
                    "mine.solder:2:6: note: this replaces the built-in rule 'gate_up'");
    assert_contains(outcome.out, "times: gate_up -> ");
    ck_assert_msg(!strstr(outcome.out, "attention_inputs"), "%s", outcome.out);
}
END_TEST

TEST(the_commands_that_take_rules_as_operands_stack_too)
{
    const char *folder = scratch_path("out");
    ck_assert_int_eq(
        SOLDER("gen", "--rules", own_rules(), "--rules", "built-in", "-o", folder, "--tests")
            .status,
        0);
    const char *header = file_text(TEXT("%s/fusion.h", folder));
    assert_contains(header, "my_gate");
    assert_contains(header, "norm_scale");
    const Outcome checked = SOLDER("check", "built-in", own_rules());
    ck_assert_msg(checked.status == 0, "%s", checked.err);
}
END_TEST

TEST(only_the_librarys_rules_give_way)
{
    const char *twin = scratch_file("twin.solder", file_text(own_rules()));
    assert_fails(SOLDER("check", "built-in", own_rules(), twin), 1, "'gate_up' is defined twice");
}
END_TEST

TEST(a_diff_needs_two_sides)
{
    assert_fails(SOLDER("diff", "built-in", PLAIN), 2, "diff needs OLD NEW GRAPH...");
    assert_fails(SOLDER("diff", "--rules", "built-in", PLAIN), 2, "add --old or --new");
}
END_TEST
