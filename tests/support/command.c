#include "tests/support/command.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A sanitizer's report must not pass for the status of faulty input. */
enum { SANITIZER_STATUS = 99, NOT_STARTED = 127 };

static void redirect(int descriptor, const char *path, int flags)
{
    if (dup2(open(path, flags | O_CLOEXEC, 0600), descriptor) < 0)
        _exit(NOT_STARTED);
}

Running start_command(Setup setup, const char *const *arguments)
{
    static unsigned runs;
    char build[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(BUILD_DIR, build));
    setenv("SOLDER_CACHE", TEXT("%s/tests/cache", build), false);
    setenv("ASAN_OPTIONS", TEXT("exitcode=%d", SANITIZER_STATUS), false);
    setenv("UBSAN_OPTIONS", TEXT("exitcode=%d", SANITIZER_STATUS), false);

    LIST(char *) words = {0};
    APPEND(test_arena(), &words,
           setup.program ? TEXT("%s", setup.program) : TEXT("%s/solder", build));
    for (; *arguments; arguments++)
        APPEND(test_arena(), &words, TEXT("%s", *arguments));
    APPEND(test_arena(), &words, NULL);

    const char *input = scratch_file(TEXT(".runs/%u.in", ++runs), setup.input ? setup.input : "");
    Running running = {.program = words.at[0],
                       .out_file = scratch_file(TEXT(".runs/%u.out", runs), ""),
                       .err_file = scratch_file(TEXT(".runs/%u.err", runs), "")};
    running.process = fork();
    if (running.process == 0) {
        redirect(STDIN_FILENO, input, O_RDONLY);
        redirect(STDOUT_FILENO, setup.output ? setup.output : running.out_file,
                 O_WRONLY | O_CREAT | O_TRUNC);
        redirect(STDERR_FILENO, running.err_file, O_WRONLY);
        if (!setup.folder || chdir(setup.folder) == 0)
            execvp(words.at[0], words.at);
        _exit(NOT_STARTED);
    }
    ck_assert_int_gt(running.process, 0);
    return running;
}

Outcome finish_command(Running running)
{
    int status;
    ck_assert_int_eq(waitpid(running.process, &status, 0), running.process);
    const Outcome outcome = {WEXITSTATUS(status), file_text(running.out_file),
                             file_text(running.err_file)};
    ck_assert_msg(WIFEXITED(status) && outcome.status != SANITIZER_STATUS,
                  "%s crashed (%s):\n%.1500s", running.program,
                  WIFEXITED(status) ? "a sanitizer's report" : strsignal(WTERMSIG(status)),
                  outcome.err);
    return outcome;
}

const char *output_of(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0 && !*outcome.err, "status %d:\n%.1500s", outcome.status,
                  outcome.err);
    return outcome.out;
}

void assert_fails(Outcome outcome, int status, const char *message)
{
    assert_contains(outcome.err, message);
    ck_assert_int_eq(outcome.status, status);
    ck_assert_msg(!*outcome.out, "unexpected output:\n%.1500s", outcome.out);
}
