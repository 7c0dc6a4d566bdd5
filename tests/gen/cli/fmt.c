#include "tests/gen/cli/fixture.h"

#define UNTIDY "use ggml rule r{y=neg(x)}"
#define TIDY "use ggml\n\nrule r {\n    y = neg(x)\n}\n"

TEST(a_folder_is_formatted_in_place_but_for_a_file_with_a_fault)
{
    const char *broken = scratch_file("rules/a.solder", "rule  r {");
    const char *untidy = scratch_file("rules/b.solder", UNTIDY);
    assert_fails(SOLDER("fmt", scratch_path("rules")), 1, "a.solder:1:10: error: expected");
    ck_assert_str_eq(file_text(broken), "rule  r {");
    ck_assert_str_eq(file_text(untidy), TIDY);
}
END_TEST

TEST(standard_input_goes_to_standard_output)
{
    ck_assert_str_eq(output_of(SOLDER_WITH((Setup){.input = UNTIDY}, "fmt", "-")), TIDY);
}
END_TEST

TEST(check_points_at_the_first_difference_and_changes_nothing)
{
    const char *untidy = scratch_file("a.solder", UNTIDY);
    output_of(SOLDER("fmt", "--check", scratch_file("b.solder", TIDY)));
    assert_fails(SOLDER("fmt", "--check", untidy), 1,
                 "a.solder:1:9: error: this file is not formatted");
    ck_assert_str_eq(file_text(untidy), UNTIDY);
}
END_TEST
