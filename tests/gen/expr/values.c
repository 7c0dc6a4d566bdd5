/* What an expression means in each place where it can stand. */
#include "gen/expr/evaluate.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

typedef enum { IN_RULE, IN_SHAPE, IN_FORMULA } Place;

static const Generated *compiled(Diagnostics *diagnostics, Place place, const char *text)
{
    return generate_text(diagnostics,
                         TEXT("dialect toy { } type f32 { bytes = 4 }\n"
                              "op f(x) { attr a: f32(slot = 0, typical = %s) formula = %s }\n"
                              "rule r { y = f(x, a = _) emit k(in x, out y, value = %s) }",
                              place == IN_SHAPE ? text : "0", place == IN_FORMULA ? text : "0",
                              place == IN_RULE ? text : "0"),
                         (GenerateOptions){0});
}

static Datum every_size_is_three(const void *context, const Term *fact)
{
    (void)context;
    ck_assert_int_eq(fact->kind, TERM_NE);
    return integer_datum(3);
}

static Datum value_of(Place place, const char *text)
{
    Diagnostics *diagnostics = new_diagnostics();
    const Generated *generated = compiled(diagnostics, place, text);
    ck_assert_msg(generated, "%s", printed(diagnostics));
    const Op *op = generated->program->table->ops.at;
    const Term *const terms[] = {generated->program->kernels.at[0]->command->scalars.at[0].term,
                                 op->attributes.at[0].typical, op->formula};
    return evaluate_term(&(Facts){every_size_is_three, NULL}, terms[place]);
}

static const struct {
    const char *text;
    double by_place[3];
} VALUES[] = {
    {"x.ne[0] / 2", {1, 1, 1.5}},
    {"-x.ne[0] / 2", {-1, -1, -1.5}},
    {"x.ne[0] / 2.0", {1.5, 1.5, 1.5}},
    {"-7 % x.ne[0]", {-1, -1, -1}},
    {"16777216 + 1.0", {16777216, 16777217, 16777216}},
    {"12 & 10", {8, 8, 8}},
    {"12 | 10", {14, 14, 14}},
    {"12 ^ 10", {6, 6, 6}},
    {"1 << x.ne[0] + 1", {16, 16, 16}},
    {"-9 >> 1", {-5, -5, -5}},
    {"-1 & 0xff", {255, 255, 255}},
    {"(x.ne[0] / 2 | 4) / 2", {2, 2, 2.5}},
    {"0x40000001 & 1", {1, 1, 1}},
};

TEST_EACH(an_expression_has_its_value_in_each_place, COUNT_OF(VALUES))
{
    for (Place place = IN_RULE; place <= IN_FORMULA; place++) {
        const Datum value = value_of(place, VALUES[_i].text);
        ck_assert(value.known);
        ck_assert_double_eq(value.real, VALUES[_i].by_place[place]);
    }
}
END_TEST

TEST(int_makes_a_formula_divide_as_a_shape_does)
{
    for (Place place = IN_SHAPE; place <= IN_FORMULA; place++) {
        ck_assert_double_eq(value_of(place, "int(x.ne[0] / 2 * 2)").real, 2);
        ck_assert_double_eq(value_of(place, "int(-x.ne[0] / 2.0)").real, -1);
    }
}
END_TEST

static const char *const NO_VALUE[][2] = {
    {"1 / (x.ne[0] - 3)", "division by zero"},
    {"1 << 60 + x.ne[0]", "the shift is out of range"},
    {"1 >> -x.ne[0]", "the shift is out of range"},
    {"(1 << 62) * x.ne[0]", "the result does not fit 64 bits"},
};

TEST_EACH(a_fault_has_no_value_but_a_cause, COUNT_OF(NO_VALUE))
{
    const Datum value = value_of(IN_RULE, NO_VALUE[_i][0]);
    ck_assert(!value.known);
    ck_assert_str_eq(value.fault, NO_VALUE[_i][1]);
}
END_TEST

static const struct {
    Place place;
    const char *text, *message;
} ILL_TYPED[] = {
    {IN_RULE, "x.ne[0] & 1 == 0", "a test of bits needs parentheses"},
    {IN_RULE, "y.a << 1", "expected an integer, but this is a float"},
    {IN_FORMULA, "x & 1", "int(...) drops its fraction"},
    {IN_FORMULA, "int(x, 2)", "too many arguments"},
};

TEST_EACH(bits_are_of_integers_only, COUNT_OF(ILL_TYPED))
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(compiled(diagnostics, ILL_TYPED[_i].place, ILL_TYPED[_i].text));
    assert_contains(printed(diagnostics), ILL_TYPED[_i].message);
}
END_TEST

static const char *messages_for(const char *half)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *text = TEXT("op f(x) { half = %s needs = [half > 0] formula = x * half }", half);
    ck_assert_ptr_nonnull(generate_rules(diagnostics, text, (GenerateOptions){0}));
    return messages_of(diagnostics);
}

TEST(a_definition_with_two_values_is_warned_of)
{
    assert_contains(messages_for("x.ne[0] / 2"), "write int(x.ne[0] / 2) to drop it in both");
    ck_assert_str_eq(messages_for("int(x.ne[0] / 2)"), "");
    ck_assert_str_eq(messages_for("x.ne[0] / 2.0"), "");
}
END_TEST
