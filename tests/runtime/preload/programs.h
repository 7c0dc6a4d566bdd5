/* The programs that the tests wrap, and what they print. */
#ifndef TESTS_RUNTIME_PRELOAD_PROGRAMS_H
#define TESTS_RUNTIME_PRELOAD_PROGRAMS_H

#include "tests/support/command.h"

#include <glob.h>
#include <string.h>

static const char PLAIN[] = BUILD_DIR "/tests/runtime/preload/plain";
static const char PLAIN_LIBRARY[] = BUILD_DIR "/tests/runtime/preload/plain.so";
static const char LOADER[] = BUILD_DIR "/tests/runtime/preload/loader";

#define PLAIN_OUTPUT "8 16 10 20 "

/* Asserts that it exited with 0, and returns what it printed on standard error. */
static inline const char *report_of(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "status %d:\n%.1500s", outcome.status, outcome.err);
    return outcome.err;
}

/* Counts the graphs in a folder. Each must plan and verify at the addresses that it has. */
static inline size_t plan_all(const char *folder)
{
    glob_t files;
    ck_assert_int_eq(glob(TEXT("%s/*.json", folder), 0, NULL, &files), 0);
    const size_t count = files.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        assert_contains(files.gl_pathv[i], TEXT("/%03zu-", i + 1));
        assert_contains(output_of(SOLDER("plan", "--placed", files.gl_pathv[i])), "verified");
    }
    globfree(&files);
    ck_assert_uint_eq(entry_count(folder), count);
    return count;
}

#endif
