/* Runs the solder command of the build under test. A suite that does depends on $(SOLDER). */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <sys/types.h>

/* Any of these may be left out. */
typedef struct {
    const char *program; /* in place of the command */
    const char *folder;  /* to run in */
    const char *input;   /* the text on standard input */
    const char *output;  /* the file for standard output, which is then not collected */
} Setup;

typedef struct {
    pid_t process;
    const char *program, *out_file, *err_file;
} Running;

typedef struct {
    int status;
    const char *out, *err;
} Outcome;

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SOLDER_WITH(setup, ...) finish_command(start_command(setup, ARGUMENTS(__VA_ARGS__)))
#define SOLDER(...) SOLDER_WITH((Setup){0}, __VA_ARGS__)

/* Unless SOLDER_CACHE is set, all tests share a compile cache in the build folder. */
Running start_command(Setup setup, const char *const *arguments);

/* Fails the test if the command crashed. */
Outcome finish_command(Running running);

/* Asserts that it exited with 0 and nothing on standard error, and returns its output. */
const char *output_of(Outcome outcome);

/* Asserts the status, that nothing was output, and that standard error says this. */
void assert_fails(Outcome outcome, int status, const char *message);

#endif
