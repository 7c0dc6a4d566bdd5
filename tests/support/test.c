#include "tests/support/test.h"

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

extern char **environ;

/* It only ends a hang, so it allows for a slow machine under load. */
enum { TIMEOUT_SECONDS = 600 };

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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* What changes the results or the messages of Solder, ggml, or a tool that a test runs. */
static bool sways_tests(const char *setting)
{
    static const char *const STARTS[] = {"SOLDER_CACHE=",
                                         "SOLDER_SHARED_STATE=",
                                         "GGML_",
                                         "LLAMA_",
                                         "OMP_",
                                         "KMP_",
                                         "GOMP_",
                                         "VK_",
                                         "LC_",
                                         "LANG",
                                         "NO_COLOR=",
                                         "CDPATH=",
                                         "GIT_",
                                         "CMAKE_",
                                         "DESTDIR=",
                                         "MANOPT=",
                                         "POSIXLY_CORRECT="};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (starts_with(setting, STARTS[i]))
            return true;
    return false;
}

static void settle_environment(void)
{
    for (char **setting = environ; *setting;) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*setting, "="), *setting);
        const bool removed = sways_tests(*setting) && getenv(name) && unsetenv(name) == 0;
        setting = removed ? environ : setting + 1;
    }
    /* The link that the build makes to TEST_GGML. */
    char ggml[PATH_MAX];
    if (realpath(BUILD_DIR "/tests/ggml", ggml))
        setenv("GGML_PREFIX", ggml, true);
    setenv("LC_ALL", "C", true);
    /* Threads that spin take minutes where the cores are busy. */
    setenv("OMP_WAIT_POLICY", "passive", true);
    setenv("KMP_BLOCKTIME", "0", true);
    /* So that llama.cpp finds no GPU, real or emulated. */
    setenv("VK_ICD_FILENAMES", "/dev/null", true);
}

/* A shell's background job ignores interrupts, and nohup a hang-up. */
static void settle_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            signal(number, SIG_DFL);
    }
}

int main(void)
{
    settle_environment();
    settle_signals();
    umask(S_IWGRP | S_IWOTH);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int ran = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    if (ran == 0)
        fputs("no test ran: is CK_RUN_CASE mistyped?\n", stderr);
    return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
