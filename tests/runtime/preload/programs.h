/* The programs that the tests wrap, and what they print. */
#ifndef TESTS_RUNTIME_PRELOAD_PROGRAMS_H
#define TESTS_RUNTIME_PRELOAD_PROGRAMS_H

#include "tests/support/command.h"

#include <string.h>

static const char PLAIN[] = BUILD_DIR "/tests/runtime/preload/plain";
static const char PLAIN_LIBRARY[] = BUILD_DIR "/tests/runtime/preload/plain.so";
static const char LOADER[] = BUILD_DIR "/tests/runtime/preload/loader";
static const char LOGITS[] = BUILD_DIR "/tests/llama/logits";

#define PLAIN_OUTPUT "8 16 10 20 "

/* Writes a small model in the scratch folder, and returns its path. */
static inline const char *random_model(const char *name, const char *type)
{
    const Setup setup = {.program = BUILD_DIR "/tests/llama/random_model"};
    output_of(SOLDER_WITH(setup, name, type, scratch_path("model.gguf")));
    return scratch_path("model.gguf");
}

/* Asserts that it exited with 0, and returns what it printed on standard error. */
static inline const char *report_of(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "status %d:\n%.1500s", outcome.status, outcome.err);
    return outcome.err;
}

#endif
