#include "tests/gen/cli/fixture.h"

/* Each takes one line. */
#define NORM(head, where, more)                                                               \
    "rule " head " { n = rms_norm(x) y = mul(n, w) " where " generate(in x, out y, in w" more \
    ") }\n"
#define ONE(where) NORM("a", "where " where, "")
#define TWO(first, second) NORM("a", "where " first, "") NORM("b", "where " second, "")
#define RESIDUAL(head) \
    "rule " head       \
    " { s = add(p, q) y = mul(w, rms_norm(s)) generate(in p, in q, in w, out s, out y) }\n"
#define SUMS(view, where) "rule a { v = " view " y = sum_rows(v) " where " emit k(in x, out y) }\n"

static Outcome check(const char *rules)
{
    return SOLDER("check", scratch_file("my.solder", TEXT("use ggml\n%s", rules)));
}

static const struct {
    const char *rules, *warning, *note;
} FAULTY[] = {
    {NORM("a", "", "") NORM("b priority 1", "", ""), ":2:6: warning: rule 'a' can never win",
     ":3:6: note: rule 'b' takes its nodes first, with priority 1 against 0"},
    {RESIDUAL("a") NORM("b priority 1", "", ""), "'a' can never win", ":3:6: note"},
    {TWO("x.ne[0] % 4 == 0", "n.ne[0] % 8 == 0"), "'b' can never win", "is first by name"},
    {NORM("a priority 1", "", ": f16|f32") NORM("b", "", ": f16"), "'b' can never win", ":2:6:"},
    {TWO("x.ne[0] > 64", "x.ne[1] == 1"), ":3:6: warning: rules 'b' and 'a' can tie", ":2:6: note"},
    {TWO("x.ne[0] * x.ne[1] == 4096", "x.ne[1] < 9"), "can tie", "give one of them a priority"},
    {ONE("x.ne[0] == 64, n.ne[0] > 64"),
     ":2:61: warning: this condition of rule 'a' is always false",
     ":2:46: note: it contradicts this one"},
    {ONE("x.ne[0] % 4 == 0, x.ne[0] % 2 == 1"), "always false", "contradicts this one"},
    {ONE("x.ne[0] < w.ne[0], w.ne[0] < x.ne[1], x.ne[1] < x.ne[0]"), "always false", "this one"},
    {ONE("w.type == f16"), "always false", "it contradicts what this allows"},
    {ONE("n.eps > 1 && n.eps < 0.5"), "always false", ""},
    {ONE("x.ne[0] * 3 % 4 == 4"), "always false", ""},
    {ONE("(x.ne[0] & 7) == 0, (x.ne[0] & 7) > 1 << 2"), "always false", "contradicts this one"},
    {ONE("x.ne[0] == 0"), "always false", ""},
    {"rule a { y = neg(x) when x.ne[1] <= 8 { emit k(in x, out y) }\n"
     " else when x.ne[1] == 1 { emit l(in x, out y) } }\n",
     "never takes this variant", ":2:"},
    {NORM("a", "x: [width, 1]", ""), "the size 'width' is never used", "write _"},
    {"rule a { y = neg(x) z = abs(y) emit k(in x, out y) }\n", "the step 'z' is never used", ""},
    {"pattern p(x) = neg(x)\n" NORM("a", "", ""), "the pattern 'p' is never used", ""},
    {"extern f(int) -> bool\n" NORM("a", "", ""), "the extern 'f' is never used", ""},
    {SUMS("reshape(neg(x))", ""), ":2:14: warning: nothing in rule 'a' constrains the shape",
     ":2:34: note: this step reads it"},
    {SUMS("view(neg(x))", "where v.offset == 0"), "constrains the shape of this view", ""},
};

TEST_EACH(a_finding_shows_its_places, COUNT_OF(FAULTY))
{
    const Outcome outcome = check(FAULTY[_i].rules);
    assert_fails(outcome, 1, FAULTY[_i].warning);
    assert_contains(outcome.err, FAULTY[_i].note);
    ck_assert_msg(!strstr(strstr(outcome.err, "warning:") + 1, "warning:"), "%s", outcome.err);
}
END_TEST

static const char *const SOUND[] = {
    RESIDUAL("a") NORM("b", "", ""),
    NORM("a", "", "") NORM("b priority 1", "where x.ne[1] == 1", ""),
    NORM("a", "", ": broadcast") NORM("b priority 1", "", ""),
    NORM("a", "", ": rows") NORM("b priority 1", "", ""),
    NORM("a", "", ", out n") NORM("b priority 1", "", ""),
    NORM("a", "", "") NORM("b priority 1", "", ", out n"),
    NORM("a", "", ": f16") NORM("b", "", ""),
    TWO("x.ne[1] == 1", "n.ne[1] > 1"),
    TWO("x.ne[0] % 4 == 0", "x.ne[0] % 2 == 1"),
    TWO("x.ne[0] * x.ne[1] <= 100", "x.ne[0] > 1000"),
    "extern f(tensor) -> bool\nextern g(tensor) -> bool\n" TWO("f(x)", "g(x)"),
    "rule a { y = scale(x, bias = 1, factor = _) emit k(in x, out y) }\n"
    "rule b { y = scale(x, factor = _) emit l(in x, out y) }\n",
    ONE("x.ne[0] * x.ne[1] == 4096, x.ne[0] + x.ne[1] == 128"),
    ONE("x.ne[0] % 256 == 0, x.ne[0] % 3 == 1, x.ne[0] > 100000"),
    ONE("(x.ne[0] & 1023) == 0, x.ne[0] >> 12 == 5"),
    ONE("n.eps > 0, n.eps < 1e-30"),
    "rule a { y = add?(mul?(neg(x), w), b) where has(w) != has(b) generate(in x, in w, in b, out "
    "y) }\n",
    SUMS("reshape(neg(x))", "v: [8, _]"),
    SUMS("reshape*(neg(x))", ""),
    SUMS("slice(neg(x), 1, 0, 1)", ""),
};

TEST_EACH(sound_rules_raise_no_alarm, COUNT_OF(SOUND))
{
    assert_contains(output_of(check(SOUND[_i])), ", nothing found\n");
}
END_TEST

TEST(the_library_is_clean)
{
    assert_contains(output_of(SOLDER("check", "rules")), " rules, nothing found\n");
}
END_TEST

TEST(errors_are_reported_too)
{
    assert_fails(check("rule a { y = nag(x) emit k(in x, out y) }\n"), 1, "unknown op 'nag'");
}
END_TEST
