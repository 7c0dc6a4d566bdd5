/* Check tests that register themselves, so that none can be written and then never run. Each file
 * is one test case, named after it: CK_RUN_CASE=guards.c runs that file alone. Programs run from
 * the top of the tree, and BUILD_DIR names the build under test. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <check.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Runs `count` times, with `_i` from 0. */
#define TEST_EACH(name, count)                                                       \
    static const TTest *name; /* NOLINT(bugprone-macro-parentheses): a declarator */ \
    __attribute__((constructor)) static void register_##name(void)                   \
    {                                                                                \
        test_register(__FILE__, name, (int)(count));                                 \
    }                                                                                \
    START_TEST(name)

#define TEST(name) TEST_EACH(name, 1)

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "expected \"%s\" in:\n%.1500s", part, text)

void test_register(const char *file, const TTest *test, int count);

#endif
