/* The programs that the tests wrap, and what they print. */
#ifndef TESTS_GEN_TOOLS_PRELOAD_PROGRAMS_H
#define TESTS_GEN_TOOLS_PRELOAD_PROGRAMS_H

#include "tests/support/command.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char PLAIN[] = BUILD_DIR "/tests/gen/tools/preload/plain";
static const char PLAIN_LIBRARY[] = BUILD_DIR "/tests/gen/tools/preload/plain.so";
static const char LOADER[] = BUILD_DIR "/tests/gen/tools/preload/loader";
static const char RANDOM_GRAPHS[] = BUILD_DIR "/tests/gen/tools/preload/random_graphs";

#define PLAIN_OUTPUT "8 16 10 20 "

/* Asserts that it exited with 0, and returns what it printed on standard error. */
static inline const char *report_of(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "status %d:\n%.1500s", outcome.status, outcome.err);
    return outcome.err;
}

/* The largest difference, in units of the expected floats' root mean square. */
static inline double difference(const char *expected_path, const char *got_path)
{
    FILE *expected_file = fopen(expected_path, "rb"), *got_file = fopen(got_path, "rb");
    ck_assert(expected_file && got_file);
    double largest = 0, squares = 0, count = 0;
    float expected, got;
    while (fread(&expected, sizeof expected, 1, expected_file) == 1) {
        const bool comparable = fread(&got, sizeof got, 1, got_file) == 1 && !isnan(got - expected);
        largest = fmax(largest, comparable ? fabs((double)got - expected) : INFINITY);
        squares += (double)expected * expected;
        count++;
    }
    ck_assert(count > 100 && fgetc(got_file) == EOF);
    fclose(expected_file);
    fclose(got_file);
    return largest / sqrt(squares / count);
}

static inline const char *first_graph(const char *folder)
{
    glob_t files;
    ck_assert_int_eq(glob(TEXT("%s/001-*.json", folder), 0, NULL, &files), 0);
    const char *path = TEXT("%s", files.gl_pathv[0]);
    globfree(&files);
    return path;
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
