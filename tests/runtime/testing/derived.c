#include "tests/support/command.h"

static const char *const derived_names[] = {
    "plain / rms_mul: another node reads n\n",
    "plain / rms_mul: another node reads n through a view\n",
    "plain / rms_mul: n is an output\n",
    "plain / rms_mul: n is overwritten between two steps\n",
    "plain / rms_mul: a cycle leads from n to y\n",
    "plain / rms_mul: y has the address of x\n",
    "plain / rms_mul: y overlaps part of x\n",
    "plain / rms_mul: x is f16\n",
    "plain / rms_mul: x is q4_0\n",
    "plain / rms_mul: n is f16\n",
    "plain / rms_mul: x has gaps between its rows\n",
    "plain / rms_mul: w has gaps between its elements\n",
    "plain / rms_mul: n has another eps\n",
    "plain / rms_mul: n sets param 1, which has no name\n",
    "an activation / activate: t is an output\n",
    "an activation / activate: t has another bias\n",
};

TEST(each_family_of_cases_is_derived_and_passes)
{
    const char *out = output_of(SOLDER("test", "tests/runtime/testing/passing.solder", "-v"));
    for (size_t i = 0; i < COUNT_OF(derived_names); i++)
        assert_contains(out, TEXT("ok   %s", derived_names[i]));
}

TEST(derived_cases_hold_for_caches_views_chains_and_variants)
{
    const char *out = output_of(SOLDER("test", "tests/runtime/testing/forms.solder", "-v"));
    assert_contains(out, "ok   a cache / store: cache has gaps between its rows\n");
    assert_contains(out, "ok   operands that commute / chain: terms[0] is f16\n");
    assert_contains(out, "ok   a value that is stored in part / route: total has another max\n");
    assert_contains(out, "untested: product never emits one_column\n");
}

static const char *generate(const char *folder, const char *rule)
{
    const char *file =
        scratch_file("rule.solder",
                     TEXT("use ggml rule r { n = scale(x%s) }\n"
                          "test \"t\" { x = input f32[64, 4] output mul(scale(x), weight f32[64])\n"
                          "expect r fires }",
                          rule));
    output_of(SOLDER("gen", file, "-o", scratch_path(folder), "--tests"));
    return scratch_path(folder);
}

/* As the manual says, with any warning an error. */
static const char *build(const char *matchers, const char *tests)
{
    static const char script[] =
        "cc -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror " OWN_BUILD_FLAGS " -I" BUILD_DIR
        "/include \"$1/fusion.c\" \"$2/fusion-tests.c\" -o \"$2/run\" "
        "$(pkg-config --libs " BUILD_DIR "/lib/pkgconfig/solder-testing.pc)";
    output_of(SOLDER_WITH((Setup){.program = "/bin/sh"}, "-c", script, "sh", matchers, tests));
    return TEXT("%s/run", tests);
}

static void assert_failed(const char *tap, const char *change, const char *demand)
{
    const char *failure =
        TEXT("t / r: %s\n# %s:2: expected r to %s", change, scratch_path("rule.solder"), demand);
    ck_assert_msg(strstr(tap, failure), "no failure \"%s\"", failure);
}

/* A matcher that differs from its rule stands for a fault in the compiler or in checked-in C. */
TEST(derived_cases_catch_a_matcher_that_differs_from_its_rule)
{
    const char *right =
        generate("right", ") y = mul(n, w) "
                          "emit k(in x, in w: f16|f32 broadcast, out y, f = n.factor");
    const char *wrong = generate("wrong", ", bias = _, factor = _) y = mul(n, w) "
                                          "emit k(in x: any rows, in w: broadcast, out y, f = 1.0");
    assert_contains(output_of(SOLDER_WITH((Setup){.program = build(right, right)}, "--tap")),
                    " passed, 0 failed");

    const Outcome outcome = SOLDER_WITH((Setup){.program = build(wrong, right)}, "--tap");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "\nok 1 - t\n");
    assert_failed(outcome.out, "x is f16", "be refused domain, but");
    assert_failed(outcome.out, "x has gaps between its rows", "be refused domain, but");
    assert_failed(outcome.out, "w is f16", "fire, but");
    assert_failed(outcome.out, "n has another bias", "be refused domain, but");
    assert_failed(outcome.out, "n has another factor", "be refused domain, or to pass the new");
}
