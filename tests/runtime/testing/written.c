#include "tests/support/command.h"

#define PASSING "tests/runtime/testing/passing.solder"
#define FAILING "tests/runtime/testing/failing.solder"

TEST(every_statement_reaches_the_planner)
{
    assert_contains(output_of(SOLDER("test", PASSING, "--written-only")),
                    "8 passed, 0 failed (8 written, 0 derived)");
}

static const char *const failures[] = {
    FAILING ":15: expected rms_mul to fire, but\n"
            "    rms_mul refused outside-reader: n (rms_norm) is also read by other (neg)\n",
    FAILING ":16: expected rms_mul to be refused domain, but\n    rms_mul refused outside-reader",
    FAILING ":17: expected rms_mul not to match, but\n    rms_mul refused outside-reader",
    FAILING ":22: expected rms_mul to fire, but\n"
            "    rms_mul did not match; it got as far as the check at line 7: x.ne[0] % 4 == 0\n",
    FAILING ":28: expected rms_mul to fire 2 times, not 1\n",
    FAILING ":29: expected rms_mul to be refused overlap, but\n"
            "    rms_mul fired on tensor 1 (rms_norm), y (mul)\n",
    "FAIL no graph in the file\n" FAILING ":32: " FAILING ": ",
    "0 passed, 4 failed (4 written, 0 derived)\n",
};

TEST(a_failure_says_where_what_was_expected_and_what_happened)
{
    const Outcome outcome = SOLDER("test", FAILING);
    ck_assert_int_eq(outcome.status, 1);
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        assert_contains(outcome.out, failures[i]);
}

TEST(a_filter_chooses_tests_and_must_choose_one)
{
    const char *report = output_of(SOLDER("test", PASSING, "--filter", "host", "-v"));
    assert_contains(report, "ok   the host declines\n");
    assert_contains(report, "\n1 passed, 0 failed");
    const Outcome none = SOLDER("test", PASSING, "--filter", "hots");
    ck_assert_int_eq(none.status, 1);
    assert_contains(none.err, "no test ran");
}

TEST(a_shape_error_is_a_diagnostic)
{
    const char *file = scratch_file("shapes.solder", "use ggml\ntest \"t\" {\n"
                                                     "y = add(input f32[4], input f32[3]) }");
    assert_fails(SOLDER("test", file), 1, "shapes.solder:3:5: error: add needs each size of b");
}

TEST(a_test_sees_only_the_rules_of_its_own_file)
{
#define RULE_AND_TEST(name, priority)                                                        \
    "use ggml rule " name " priority " priority " { y = sqr(sin(x)) emit k(in x, out y) }\n" \
    "test \"t\" { output sqr(sin(input f32[4])) expect " name " fires }"
    const char *weak = scratch_file("weak.solder", RULE_AND_TEST("weak", "0"));
    const char *strong = scratch_file("strong.solder", RULE_AND_TEST("strong", "1"));
    assert_contains(output_of(SOLDER("test", weak, strong, "--written-only")),
                    "2 passed, 0 failed");
}

TEST(tap_has_a_plan_and_no_directive_from_a_name)
{
    const char *tap = output_of(SOLDER("test", PASSING, "--tap", "--written-only"));
    assert_contains(tap, "TAP version 13\n1..8\nok 1 - plain\n");
    assert_contains(tap, "\nok 8 - */ \" ?\?/ %s%n <&> \\# SKIP $(id) é\n");
    assert_contains(SOLDER("test", FAILING, "--tap").out,
                    "not ok 2 - an odd width\n# " FAILING ":22: expected");
}

TEST(junit_quotes_names_and_failures)
{
    const char *path = scratch_path("results.xml");
    ck_assert_int_eq(SOLDER("test", FAILING, "--junit", path).status, 1);
    const char *xml = file_text(path);
    assert_contains(xml, "tests=\"4\" failures=\"4\"");
    assert_contains(xml, "<testcase name=\"a second &#60;reader&#62;\"");
    assert_contains(xml, "<failure message=\"" FAILING ":15: expected rms_mul to fire, but&#10;");

    const Outcome lost = SOLDER("test", PASSING, "--junit", scratch_path("no/folder.xml"));
    ck_assert_int_eq(lost.status, 1);
    assert_contains(lost.err, "folder.xml: error: cannot write it");
}

TEST(what_no_test_reached_is_listed_and_can_fail_the_run)
{
    const char *out = output_of(SOLDER("test", PASSING));
    assert_contains(out,
                    PASSING ":9: untested: rms_mul is never stopped by: x.ne[1] < 4096\n" PASSING
                            ":14: untested: activate never fires without s_add\n" PASSING
                            ":16: untested: activate never fires with relu as y\n" PASSING
                            ":20: untested: idle never fires\n"
                            "reached 2 of 3 rules, 2 of 4 options, 2 of 3 conditions\n");
    const Outcome strict = SOLDER("test", PASSING, "--require-coverage");
    ck_assert_int_eq(strict.status, 1);
    assert_contains(strict.err, "untested");
}
