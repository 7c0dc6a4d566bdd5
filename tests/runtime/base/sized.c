#include "runtime/base/sized.h"

#include "tests/support/test.h"

typedef struct {
    size_t size, first, second, third;
} Grown;

TEST_EACH(the_fields_that_a_caller_lacks_are_zero, 3)
{
    const Grown given = {(size_t)(2 + _i) * sizeof(size_t), 1, 2, 3};
    Grown spare = {9, 9, 9, 9};
    const Grown *whole = SOLDER_WIDEN(Grown, &given, first, &spare);
    ck_assert_uint_eq(whole->first, 1);
    ck_assert_uint_eq(whole->second, _i >= 1 ? 2 : 0);
    ck_assert_uint_eq(whole->third, _i >= 2 ? 3 : 0);
}
END_TEST

TEST(a_size_below_the_first_releases_is_refused)
{
    Grown given = {.size = offsetof(Grown, third)}, spare;
    ck_assert_ptr_nonnull(SOLDER_WIDEN(Grown, &given, second, &spare));
    given.size--;
    ck_assert_ptr_null(SOLDER_WIDEN(Grown, &given, second, &spare));
}
END_TEST
