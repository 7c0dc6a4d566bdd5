#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_SECONDS = 120 };

static Suite *suite;

void test_register(const char *file, const TTest *test, int count)
{
    static const char *current_file;
    static TCase *current;

    if (!suite)
        suite = suite_create("solder");
    if (!current_file || strcmp(file, current_file) != 0) {
        current_file = file;
        current = tcase_create(strrchr(file, '/') + 1);
        tcase_set_timeout(current, TIMEOUT_SECONDS);
        suite_add_tcase(suite, current);
    }
    tcase_add_loop_test(current, test, 0, count);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int ran = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    if (ran == 0)
        fputs("no test ran: is CK_RUN_CASE mistyped?\n", stderr);
    return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
