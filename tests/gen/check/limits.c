#include "gen/text/writer.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

/* A piece of text `count` times, with @ counting from 1 and # from 0. */
static const char *numbered(const char *piece, int count)
{
    Writer all = {.arena = test_arena()};
    for (int i = 1; i <= count; i++)
        for (const char *c = piece; *c; c++)
            write_raw(&all,
                      *c == '@' || *c == '#' ? TEXT("%d", i - (*c == '#')) : (char[]){*c, '\0'});
    return writer_text(&all);
}

static void assert_refused(const char *text, const char *error)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(generate_rules(diagnostics, text, (GenerateOptions){0}));
    assert_contains(printed(diagnostics), error);
}

static const char *long_rule(int steps)
{
    return TEXT("rule r { %s emit k(in x0, out x%d) }", numbered("x@ = neg(x#) ", steps), steps);
}

TEST(a_rule_has_at_most_128_steps)
{
    generated_from(long_rule(128), (GenerateOptions){0});
    assert_refused(long_rule(129), "rule 'r' is past the limit of 128 steps");
}
END_TEST

TEST(a_chain_counts_as_its_longest_form)
{
    assert_refused(TEXT("rule r { %s }", numbered("x@ = add{1,32}(x#, terms@) ", 5)),
                   "past the limit of 128 steps");
}
END_TEST

TEST(a_library_has_at_most_5000_rules)
{
    assert_refused(numbered("rule r@ { y = neg(x) emit k(in x, out y) }\n", 5001),
                   "past the limit of 5000 rules");
}
END_TEST

TEST(patterns_that_double_at_each_level_are_refused_at_once)
{
    const char *doubling = numbered("pattern p@(x) = p#(p#(x))\n", 50);
    const char *rule = "rule r { y = neg(p50(x)) emit k(in x, out y) }";
    assert_refused(TEXT("pattern p0(x) = neg(x) %s %s", doubling, rule),
                   "past the limit of 128 steps");
    assert_refused(TEXT("pattern p0(x) = x %s %s", doubling, rule), "past the limit of 2048 uses");
}
END_TEST

static const char *nested_patterns(int depth)
{
    return TEXT("pattern p0(x) = neg(x) %s rule r { y = p%d(x) emit k(in x, out y) }",
                numbered("pattern p@(x) = p#(x)\n", depth - 1), depth - 1);
}

TEST(patterns_nest_at_most_64_deep)
{
    generated_from(nested_patterns(64), (GenerateOptions){0});
    assert_refused(nested_patterns(65), "past the limit of 64 levels");
}
END_TEST

static const char *rule_with_options(int count)
{
    return TEXT("rule r { x0 = neg(x) %s emit k(in x, %s out x%d) }",
                numbered("x@ = add?(x#, b@) ", count), numbered("in b@, ", count), count);
}

TEST(options_count_as_steps)
{
    generated_from(rule_with_options(127), (GenerateOptions){0});
    assert_refused(rule_with_options(128), "past the limit of 128 steps");
}
END_TEST

static size_t size_with_options(int count)
{
    const char *text = rule_with_options(count);
    size_t lines = 0;
    for (const char *c = generated_from(text, (GenerateOptions){0})->source.text; *c; c++)
        lines += *c == ';';
    return lines;
}

TEST(code_grows_with_the_rule_and_not_with_the_product_of_its_options)
{
    ck_assert_uint_eq(size_with_options(60) - size_with_options(40),
                      size_with_options(40) - size_with_options(20));
}
END_TEST

TEST(a_faulty_step_in_a_group_of_two_commands_is_only_reported)
{
    assert_refused("rule r { y = stranger(x) emit k(in x, out y) emit l(in y) }", "unknown op");
    assert_refused("rule r { y = neg(x, z) emit k(in x, in z, out y) emit l(in y) }", "operand");
}
END_TEST
