#include "tests/gen/cli/fixture.h"

TEST(the_list_has_each_op_with_its_operands_and_attributes)
{
    const char *list = output_of(SOLDER("ops"));
    assert_contains(list,
                    "\ngenerate  soft_max(x, mask?, sinks?)            scale = 1, max_bias = 0\n");
    assert_contains(list, "\nemit      cumsum(x)\n");
    assert_contains(list, "\nview      reshape(x)\n");
    ck_assert_uint_eq(occurrences(list, "\n") - 1,
                      occurrences(file_text("rules/ggml.solder"), "\nop "));
}
END_TEST

TEST(one_op_is_told_in_full)
{
    const char *text = output_of(SOLDER("ops", "argsort", "cpy"));
    assert_contains(text, "  attribute  order: asc|desc, no default\n");
    assert_contains(text, "\nA cast is a copy into itself.");
    assert_contains(text, "  operand    target: written, and not read\n");
    assert_fails(SOLDER("ops", "add", "sofmax"), 2, "did you mean 'soft_max'?");
}
END_TEST

TEST(a_users_op_is_listed_and_its_text_stays_text)
{
    const char *rules = scratch_file("mine.solder", "use ggml\n/// \033[2J\nop mine(x)\n");
    assert_contains(output_of(SOLDER("ops", "mine", "--rules", rules)), "mine(x)\n\\x1b[2J\n");
}
END_TEST
