#include "runtime/base/error.h"
#include "tests/support/test.h"

TEST(failure_returns_its_status_with_or_without_an_error)
{
    solder_error error;
    ck_assert_int_eq(solder_fail(NULL, SOLDER_INVALID, "tensor %d", 7), SOLDER_INVALID);
    ck_assert_int_eq(solder_fail(&error, SOLDER_TOO_LARGE, "tensor %d", 7), SOLDER_TOO_LARGE);
    ck_assert_int_eq(error.status, SOLDER_TOO_LARGE);
    ck_assert_str_eq(error.message, "tensor 7");
}
END_TEST

TEST(message_is_cut_to_fit_and_holds_no_control_character)
{
    solder_error error;
    solder_fail(&error, SOLDER_INVALID, "%s%1000d", "caf\xc3\xa9\n\x1b[2J", 0);
    ck_assert_uint_eq(strlen(error.message), sizeof error.message - 1);
    assert_contains(error.message, "caf\xc3\xa9??[2J");
}
END_TEST
